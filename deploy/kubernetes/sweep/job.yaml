apiVersion: batch/v1
kind: Job
metadata:
  name: glisk-sweep
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that starts again does only what is missing, and one that fails does not stop the others.
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: glisk
          image: glisk
          args: [sweep, --shard, $(JOB_COMPLETION_INDEX)/N, /sweep/sweep.json, --output, /results/sweep]
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: library, mountPath: /library, readOnly: true}
            - {name: data, mountPath: /var/lib/glisk}
            - {name: cache, mountPath: /var/cache/glisk}
            - {name: tmp, mountPath: /tmp}
            - {name: sweep, mountPath: /sweep, readOnly: true}
            - {name: results, mountPath: /results}
      volumes:
        - {name: library, persistentVolumeClaim: {claimName: glisk-library, readOnly: true}}
        - {name: data, persistentVolumeClaim: {claimName: glisk-data}}
        - {name: cache, emptyDir: {sizeLimit: 2Gi}}
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
        - {name: sweep, configMap: {name: glisk-sweep}}
        - {name: results, persistentVolumeClaim: {claimName: glisk-results}}

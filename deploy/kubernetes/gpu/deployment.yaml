apiVersion: apps/v1
kind: Deployment
metadata:
  name: glisk
spec:
  # The autoscaler sets replicas. An update does not surge, since that would wait for a spare GPU.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  # Room for one pod to drain and the next to warm up.
  progressDeadlineSeconds: 1200
  template:
    spec:
      # Longer than a drain can take: its delay, the deadline of 300 seconds, and 30 for slow clients.
      terminationGracePeriodSeconds: 360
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
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: glisk}
      containers:
        - name: glisk
          image: glisk
          args: [serve]
          env:
            - {name: GLISK_TOKEN_FILE, value: /etc/glisk/token}
            # Requests keep coming until every proxy has heard that the pod is ending.
            - {name: GLISK_DRAIN_DELAY, value: "10"}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          # The daemon replaces its workers itself, and exits when it cannot.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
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
            - {name: token, mountPath: /etc/glisk, readOnly: true}
      volumes:
        - {name: library, persistentVolumeClaim: {claimName: glisk-library, readOnly: true}}
        - {name: data, persistentVolumeClaim: {claimName: glisk-data}}
        - {name: cache, emptyDir: {sizeLimit: 2Gi}}
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
        # You make this Secret: see docs/operations/deployment.md.
        - {name: token, secret: {secretName: glisk-token, defaultMode: 0440}}

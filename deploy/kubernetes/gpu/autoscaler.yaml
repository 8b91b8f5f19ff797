# CPU use says little of a GPU's load, so this follows the queue. It needs a metrics adapter: see docs/operations/deployment.md.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: glisk
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: glisk}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Pods
      pods:
        metric: {name: glisk_queue_depth}
        target: {type: AverageValue, averageValue: "2"}
  behavior:
    # A pod that ends takes its caches with it.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: glisk
spec:
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    spec:
      tolerations: null
      containers:
        - name: glisk
          env:
            - {name: GLISK_REQUIRE_GPU, value: "0"}
            # llvmpipe would start a thread for each core of the node.
            - {name: LP_NUM_THREADS, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
          resources:
            requests: {cpu: "4"}
            limits:
              nvidia.com/gpu: null

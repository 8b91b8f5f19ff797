# The same service on llvmpipe, for a cluster without GPUs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../gpu]
patches:
  - path: deployment.yaml
  - path: autoscaler.yaml

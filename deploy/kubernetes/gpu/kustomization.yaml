apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: glisk
labels:
  - pairs: {app.kubernetes.io/name: glisk, app.kubernetes.io/component: daemon}
    includeSelectors: true
resources: [deployment.yaml, service.yaml, disruption-budget.yaml, autoscaler.yaml, network-policy.yaml]
images:
  # Add newName, with the registry that you pushed the image to.
  - {name: glisk, newTag: 0.2.0}

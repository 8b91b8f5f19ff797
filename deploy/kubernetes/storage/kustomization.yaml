# Applied apart from the rest, so that deleting the service or a sweep deletes no data.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: glisk
resources: [namespace.yaml, claims.yaml]

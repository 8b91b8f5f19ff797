# The daemon is called on one port, and calls nobody.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: glisk
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: glisk}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: http}]

# The files that requests name by path. glisk only reads them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: glisk-library
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
---
# Uploads, which every replica must see. It is larger than the limit store_bytes.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: glisk-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 12Gi}
---
# The folders of sweeps.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: glisk-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}

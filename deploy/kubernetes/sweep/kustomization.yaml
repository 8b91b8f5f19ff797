apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: glisk
labels:
  - pairs: {app.kubernetes.io/name: glisk, app.kubernetes.io/component: sweep}
    includeTemplates: true
resources: [job.yaml]
configMapGenerator:
  - {name: glisk-sweep, files: [sweep.json]}
images:
  # Add newName, with the registry that you pushed the image to.
  - {name: glisk, newTag: 0.2.0}
replacements:
  # The N of --shard I/N is the Job's completions.
  - source: {kind: Job, fieldPath: spec.completions}
    targets:
      - select: {kind: Job}
        fieldPaths: [spec.template.spec.containers.0.args.2]
        options: {delimiter: /, index: 1}

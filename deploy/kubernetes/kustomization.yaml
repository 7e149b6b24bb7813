# Three hosts, for a PostgreSQL of your own. docs/hosts.md says how to apply it.
# These manifests have been checked, but not run on a cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, services.yaml]
images:
  # Name the image that you built from ../Dockerfile.
  - {name: cellblock, newName: registry.example/cellblock, newTag: 0.1.0}
configMapGenerator:
  - {name: cellblock, files: [config.json]}

# Scales the three personas on their queues' lag. KEDA must be installed, in the namespace `keda`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - scaled-objects.yaml
  - network-policy.yaml
patches:
  # Otherwise each `kubectl apply` would undo KEDA's scaling.
  - target: {kind: Deployment, name: melchior|balthasar|casper}
    patch: '[{"op": "remove", "path": "/spec/replicas"}]'

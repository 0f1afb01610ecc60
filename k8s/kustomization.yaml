# See docs/operate/deployment.md. The Secrets `magi` and `magi-models` are yours to create.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: magi

images:
  - name: magi-council
    newName: registry.example.com/magi-council
    newTag: 0.1.0

configMapGenerator:
  - name: settings
    literals:
      # The host in ingress.yaml, and the gateway's names inside the cluster.
      - MAGI_ALLOWED_HOSTS=magi.example.com gateway gateway.magi gateway.magi.svc gateway.magi.svc.cluster.local
      - MAGI_PUBLIC_URL=https://magi.example.com
      - MAGI_NATS_URL=nats://nats-0.nats:4222 nats://nats-1.nats:4222 nats://nats-2.nats:4222
      - MAGI_NATS_USER=magi
      - MAGI_NATS_REPLICAS=3
      # 8 GiB. Keep it well below the size of the volumes in nats.yaml.
      - MAGI_MAX_STORE_BYTES=8589934592

# Optional overlays.
# components:
#   - keda
#   - tls

resources:
  - ../deploy/agents
  - ../deploy/councils
  - ../deploy/nats
  - namespace.yaml
  - nats.yaml
  - postgres.yaml
  - services.yaml
  - ingress.yaml
  - disruption-budgets.yaml
  - network-policies.yaml

patches:
  - path: every-service.yaml
    target: {kind: Deployment}
  - path: every-model-caller.yaml
    target: {kind: Deployment, labelSelector: "app.kubernetes.io/component in (persona, gatekeeper)"}
  - path: every-persona.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/component=persona}

labels:
  - pairs: {app.kubernetes.io/part-of: magi}
    includeTemplates: true

# KEDA's lag counts work in hand too, and a pod takes MAGI_CONCURRENCY (128) at once.
# There is always a pod, since a case's deadline would run while the first one started.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: melchior, namespace: magi}
spec:
  scaleTargetRef: {name: melchior}
  minReplicaCount: 2
  maxReplicaCount: 10
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats.magi.svc:8222
        account: MAGI
        stream: CASES
        consumer: persona-MELCHIOR
        lagThreshold: "96"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: balthasar, namespace: magi}
spec:
  scaleTargetRef: {name: balthasar}
  minReplicaCount: 2
  maxReplicaCount: 10
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats.magi.svc:8222
        account: MAGI
        stream: CASES
        consumer: persona-BALTHASAR
        lagThreshold: "96"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: casper, namespace: magi}
spec:
  scaleTargetRef: {name: casper}
  minReplicaCount: 2
  maxReplicaCount: 10
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats.magi.svc:8222
        account: MAGI
        stream: CASES
        consumer: persona-CASPER
        lagThreshold: "96"

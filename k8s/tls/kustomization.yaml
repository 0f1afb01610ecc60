# TLS to NATS and between its servers, with ca.crt, tls.crt and tls.key from the Secret `nats-tls`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: StatefulSet, name: nats}
    patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: nats}
      spec:
        template:
          spec:
            containers:
              - name: nats
                args: [--config, /etc/nats/cluster-tls.conf]
                volumeMounts: [{name: tls, mountPath: /etc/tls, readOnly: true}]
            volumes: [{name: tls, secret: {secretName: nats-tls}}]
  - target: {kind: Deployment}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: every-service}
      spec:
        template:
          spec:
            containers:
              - name: magi
                # With this set, a service refuses a server that has no TLS.
                env: [{name: MAGI_NATS_CA, value: /etc/tls/ca.crt}]
                volumeMounts: [{name: tls, mountPath: /etc/tls, readOnly: true}]
            volumes:
              - name: tls
                secret: {secretName: nats-tls, items: [{key: ca.crt, path: ca.crt}]}

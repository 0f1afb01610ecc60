# Lets k8s/ use the files that Compose mounts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: nats
    files:
      - accounts.conf
      - cluster.conf
      - cluster-tls.conf
      - routes.conf
      - server.conf
      - server-tls.conf
      - start.sh

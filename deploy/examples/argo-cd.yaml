# Argo CD renders the chart without reading the cluster, and gets the same bytes each time.
# It runs the chart's hooks before each sync, so to upgrade, change targetRevision.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  # Argo CD may track objects by the label app.kubernetes.io/instance, which Strimzi sets to its
  # cluster's name. With the same name here, pruning would delete Kafka's volumes.
  name: jiule-game
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/you/jiule.git
    targetRevision: v0.3.0
    path: helm/jiule
    helm:
      # Your own copy of values-production.yaml. The original may change with each release.
      valueFiles: [../../deploy/my-values.yaml]
  destination: {server: "https://kubernetes.default.svc", namespace: jiule}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]

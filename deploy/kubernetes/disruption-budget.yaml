apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rezhorde
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app: rezhorde}

apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: rezhorde
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rezhorde}
  minReplicas: 3
  maxReplicas: 10
  # A server uses at most one core. At 60% of that, two nodes can carry a third's rooms.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    # Each node that goes interrupts its rooms.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - {type: Pods, value: 1, periodSeconds: 300}

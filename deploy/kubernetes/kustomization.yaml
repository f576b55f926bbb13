# docs/cluster.md explains these files, and the Secret that you create first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rezhorde
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - ingress.yaml
  - disruption-budget.yaml
  - autoscaler.yaml
  - network-policy.yaml
images:
  - name: rezhorde
    newName: registry.example.org/rezhorde
    newTag: "0.1.0"
# Any option of `rezhorde up`. A change rolls the nodes.
configMapGenerator:
  - name: rezhorde
    literals:
      - REZHORDE_PUBLIC_URL=https://horde.example.org
      # The pods' network, from which the ingress controller connects.
      - REZHORDE_TRUSTED_PROXY=10.0.0.0/8
      # More than a node carries as a rule, so that there is a place for another's rooms.
      - REZHORDE_ROOMS=24
      - REZHORDE_REZZERS=2

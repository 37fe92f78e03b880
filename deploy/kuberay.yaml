# For KubeRay 1.6 or newer. Fill in the values marked CHANGE; docs/clusters.md has the steps.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: hedgerow
spec:
  entrypoint: hedgerow run qhax --address auto --store s3://CHANGE/qhax --no-report
  backoffLimit: 3  # a new attempt continues from the store
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions: {version: v2, idleTimeoutSeconds: 300}
    headGroupSpec:
      serviceType: ClusterIP
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          containers:
            - name: head
              image: &image CHANGE/hedgerow:0.1.0  # built from deploy/Dockerfile
              env: &env
                - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
                - {name: RAY_USAGE_STATS_REPORT_URL, value: disabled}
                - {name: RAY_idle_worker_killing_time_threshold_ms, value: "600000"}
                - {name: RAY_process_group_cleanup_enabled, value: "1"}
              envFrom: [{secretRef: {name: hedgerow-s3}}]  # only the head writes the store
              resources:
                limits: {cpu: "4", memory: 16Gi}
    workerGroupSpecs:
      - groupName: spot
        replicas: 0
        minReplicas: 0
        maxReplicas: 32
        rayStartParams: {}
        template:
          spec:
            # The label and the taint of your spot nodes. On EKS the label is eks.amazonaws.com/capacityType: SPOT.
            nodeSelector: {CHANGE: CHANGE}
            tolerations: [{key: CHANGE, operator: Exists}]
            containers:
              - name: worker
                image: *image
                env: *env
                resources:
                  limits: {cpu: "16", memory: 32Gi}

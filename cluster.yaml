# Hedgerow on AWS spot machines, for Ray's launcher. Fill in the values marked CHANGE; docs/clusters.md has the steps.
cluster_name: hedgerow
auth_mode: token
max_workers: 16
upscaling_speed: 4.0
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false  # terminate idle nodes, instead of keeping their disks

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:  # on demand, since it holds the coordinator and the store
    resources: {CPU: 0}
    node_config:
      InstanceType: m7a.xlarge
      ImageId: &image ami-CHANGE  # Ubuntu 24.04 in your region
      # Without a group of yours, the launcher makes one that opens SSH to the world.
      SecurityGroupIds: &groups [sg-CHANGE]
      # Without a profile of yours, it makes one with full rights to EC2 and S3.
      IamInstanceProfile: {Arn: "arn:aws:iam::CHANGE:instance-profile/hedgerow-head"}
      MetadataOptions: &metadata {HttpTokens: required}
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200, VolumeType: gp3}}]
  spot:  # one instance type, so that run times compare and resumed runs give the same bits
    min_workers: 0
    max_workers: 16
    resources: {}
    node_config:
      InstanceType: m7a.16xlarge
      InstanceMarketOptions: {MarketType: spot}
      ImageId: *image
      SecurityGroupIds: *groups
      MetadataOptions: *metadata
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 50, VolumeType: gp3}}]

# The head gets this checkout, and hands its own copy to every worker.
file_mounts: {~/hedgerow: .}
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [.gitignore]

initialization_commands: []
setup_commands:
  - cloud-init status --wait; sudo apt-get update && sudo apt-get install -y python3-venv
  - python3 -m venv ~/venv
  - grep -qF venv/bin ~/.bashrc || sed -i '1i export PATH="$HOME/venv/bin:$PATH"' ~/.bashrc
  - >-  # first the CPU build of torch, since the usual one brings 5 GB of CUDA
    ~/venv/bin/pip install -c ~/hedgerow/constraints.txt --no-deps --index-url https://download.pytorch.org/whl/cpu torch
  - cd ~/hedgerow && ~/venv/bin/pip install -c constraints.txt '.[optuna,problems]' 'ray[default]'
  - ~/venv/bin/hedgerow run quickstart --workers 0 --seeds 1 --store "$(mktemp -d)" --no-report  # compiles, once a node
head_setup_commands:
  - ~/venv/bin/pip install boto3
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled
    RAY_idle_worker_killing_time_threshold_ms=600000 RAY_process_group_cleanup_enabled=1
    ray start --head --port=6379 --include-dashboard=false --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; RAY_idle_worker_killing_time_threshold_ms=600000 RAY_process_group_cleanup_enabled=1
    ray start --address=$RAY_HEAD_IP:6379

# From the checkout's root:  docker build -f deploy/Dockerfile -t hedgerow .
FROM python:3.11-slim
# KubeRay's probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY platform /src/platform
COPY strategies /src/strategies
COPY problems /src/problems
COPY dashboards /src/dashboards
COPY studies /src/studies
# First the CPU build of torch, since the usual one brings 5 GB of CUDA.
RUN pip install --no-cache-dir -c /src/constraints.txt --no-deps --index-url https://download.pytorch.org/whl/cpu torch
RUN cd /src && pip install --no-cache-dir -c constraints.txt '.[optuna,problems]' 'ray[default]'
RUN useradd --create-home hedgerow
USER hedgerow
WORKDIR /home/hedgerow

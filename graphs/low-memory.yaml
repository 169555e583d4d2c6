# train.yaml with its photos in the host's memory:  graphrun low-memory.yaml data=DIR out=DIR
version: 1
extends: train.yaml
nodes:
  scene: {stream: true}

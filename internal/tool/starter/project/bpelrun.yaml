# yaml-language-server: $schema=settings.schema.json
# The settings for: bpelrun serve --config bpelrun.yaml .
# Each flag that "bpelrun serve --help" lists can be a key here.
listen: 127.0.0.1:8080
data: bpelrun-data # This folder holds the deployed versions and the instances.

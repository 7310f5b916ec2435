# Settings to begin with. docs/cli.md describes all keys.
tokens:
  - name: admin
    secret: env:BPELRUN_ADMIN_TOKEN
    roles: [admin]

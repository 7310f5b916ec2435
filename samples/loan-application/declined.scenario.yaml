description: The assessment passes its limit of two days, and the underwriter then declines
settings: bpelrun.yaml
steps:
  - post: start
    body: {number: L-4, applicant: customer-4, amount: 30000, income: 40000}
  - task: {group: officers}
    user: officer
    complete: {variables: {verified: true}}
  - wait: P3D
  - task: {group: underwriters}
    user: underwriter
    complete: {variables: {approved: false}}
  - expect:
      tasks: 0
      instances: [{state: completed, variables: {outcome: declined}}]

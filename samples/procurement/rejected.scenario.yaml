description: The approver says no, and the reservation is released
partners:
  wholesaler.quote: [{reply: {price: 1100}}]
  supplier.quote: [{reply: {price: 1150.50}}]
  wholesaler.reserve: [{}]
  wholesaler.release: [{}]
  messenger.report: [{}]
steps:
  - post: request
    body: {requestId: R-1, item: desk, quantity: 4}
  - task: {name: Approve, group: approvers}
    user: approver
    complete: {approved: false}
  - expect:
      calls:
        wholesaler.release: [{requestId: R-1}]
        messenger.report: [{state: rejected}]
      tasks: 0
      instances: [{process: Procurement, state: completed}]

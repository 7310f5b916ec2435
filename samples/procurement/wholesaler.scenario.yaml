description: Only the SOAP wholesaler has the item, and gets the order
partners:
  wholesaler.quote: [{reply: {price: 1200}}]
  supplier.quote: [{fault: unknownItem, data: {title: No such item}}]
  wholesaler.reserve: [{}]
  wholesaler.order: [{}]
  messenger.report: [{}]
steps:
  - post: request
    body: {requestId: R-1, item: desk, quantity: 4}
  - task: {name: Approve, group: approvers}
    user: approver
    complete: {approved: true}
  - expect:
      calls:
        wholesaler.order: [{requestId: R-1}]
        messenger.report: [{state: ordered, seller: wholesaler, price: 1200}]
      tasks: 0
      instances: [{process: Procurement, state: completed}]

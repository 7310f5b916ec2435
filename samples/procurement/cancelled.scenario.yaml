description: The buyer cancels during the quotes, and the reservation is released once it is made
partners:
  wholesaler.quote: [{fault: unknownItem, data: {title: No such item}}]
  supplier.quote: [{after: PT1H, reply: {price: 1150.50}}]
  supplier.reserve: [{}]
  supplier.release: [{}]
  messenger.report: [{}]
steps:
  - post: request
    body: {requestId: R-1, item: desk, quantity: 4}
  - post: cancel
    body: {requestId: R-1}
  - wait: PT1H
  - expect:
      calls:
        supplier.reserve: 1
        supplier.release: [{requestId: R-1}]
        messenger.report: [{state: cancelled}]
      tasks: 0
      instances: [{process: Procurement, state: completed}]

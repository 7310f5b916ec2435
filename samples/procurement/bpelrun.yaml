# bpelrun serve --config samples/procurement/bpelrun.yaml samples/procurement
partners:
  wholesaler:
    address: http://127.0.0.1:9001/soap
  supplier:
    address: http://127.0.0.1:9002/v1
    operations:
      quote: {method: GET, path: "/quotes/{item}", faults: {404: unknownItem}}
      reserve: {method: PUT, path: "/reservations/{requestId}"}
      release: {method: DELETE, path: "/reservations/{requestId}"}
      order: {method: POST, path: /orders}
  messenger:
    address: http://127.0.0.1:9003
    operations:
      remind: {method: POST, path: /reminders}
      report: {method: POST, path: /reports}

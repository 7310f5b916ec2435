openapi: 3.1.0
info: {title: Shop, version: "1"}
servers:
  - url: "{scheme}://shop.example/v1"
    variables: {scheme: {default: https}}
paths:
  /items/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      summary: An item <with> its parts
      parameters:
        - {name: "created[gte]", in: query, schema: {type: integer}}
        - {name: fields, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: id, in: query, schema: {type: string}}
        - {name: session, in: cookie, schema: {type: string}}
      responses:
        200: {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
        404: {description: None, content: {application/problem+json: {schema: {$ref: "problem.json"}}}}
        429: {description: Later}
        default: {description: Other}
    patch:
      operationId: change-item
      parameters:
        - {name: If-Match, in: header, schema: {type: string}}
      requestBody:
        content: {application/merge-patch+json: {schema: {$ref: "#/components/schemas/Item"}}}
      responses:
        200: {description: It, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
        204: {description: Unchanged}
    post:
      operationId: change.item
      parameters:
        - {name: dry, in: query, schema: {type: boolean}}
      responses:
        200: {description: All, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Item"}}}}}
    put:
      requestBody:
        content: {multipart/form-data: {}}
      responses:
        204: {description: Done}
components:
  schemas:
    Base:
      required: [name, serial]
      properties:
        name: {type: string}
        serial: {type: integer, readOnly: true}
    Item:
      allOf:
        - $ref: "#/components/schemas/Base"
        - properties:
            "@id": {type: [string, "null"]}
            colour: {enum: [red, "<blue>"]}
            prices: {additionalProperties: {type: number}}
            grid: {type: array, items: {type: array, items: {type: integer}}}
            parent: {anyOf: [{$ref: "#/components/schemas/Item"}, {type: "null"}]}
            maker: {oneOf: [{type: string}, {$ref: "#/components/schemas/Base"}]}
            payment: {$ref: "#/components/schemas/Payment"}
    Payment:
      oneOf: [{$ref: "#/components/schemas/Card"}, {$ref: "#/components/schemas/card_"}]
    Card:
      allOf: [{$ref: "#/components/schemas/Payment"}, {required: [number], properties: {number: {type: string}}}]
    card_:
      required: [iban]
      properties: {iban: {type: string}}

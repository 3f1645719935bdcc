# A small shop, made up for the examples. Its `links` are flows: each names a field of one answer
# that another operation takes. They chain from createOrder to bookPickup.
openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /orders:
    post:
      operationId: createOrder
      summary: Place an order for a customer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id, product_id, quantity]
              properties:
                customer_id: {type: string}
                product_id: {type: string}
                quantity: {type: integer, minimum: 1, maximum: 20}
                currency: {enum: [USD, EUR, GBP], default: USD}
                gift: {type: boolean, default: false}
                note: {type: string}
                delivery_date: {type: string, format: date}
      responses:
        "201":
          description: The order
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
          links:
            invoice: {operationId: createInvoice, parameters: {order_id: "$response.body#/id"}}
  /orders/{order_id}:
    parameters: [{$ref: "#/components/parameters/order_id"}]
    get:
      operationId: getOrder
      summary: Look up an order
      responses:
        "200":
          description: The order
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
    delete:
      operationId: cancelOrder
      summary: Cancel an order that has not shipped
      parameters: [{name: reason, in: query, required: true, schema: {enum: [mistake, too slow, too dear]}}]
      responses: {"204": {description: Cancelled}}
  /orders/{order_id}/invoices:
    post:
      operationId: createInvoice
      summary: Bill an order
      parameters:
        - {$ref: "#/components/parameters/order_id"}
        - {name: email, in: query, required: true, schema: {type: string, format: email}}
      responses:
        "201":
          description: The invoice
          content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
          links:
            pay: {operationId: payInvoice, parameters: {invoice_id: "$response.body#/id"}}
  /invoices/{invoice_id}/payments:
    post:
      operationId: payInvoice
      summary: Take payment for an invoice
      parameters:
        - {name: invoice_id, in: path, required: true, schema: {type: string}}
        - {name: method, in: query, required: true, schema: {enum: [card, transfer, voucher]}}
      responses:
        "201":
          description: The payment
          content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
          links:
            ship: {operationId: createShipment, parameters: {payment_id: "$response.body#/id"}}
  /payments/{payment_id}/shipments:
    post:
      operationId: createShipment
      summary: Ship the goods that a payment covers
      parameters:
        - {name: payment_id, in: path, required: true, schema: {type: string}}
        - {name: city, in: query, required: true, schema: {type: string}}
      responses:
        "201":
          description: The shipment
          content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
          links:
            pickup: {operationId: bookPickup, parameters: {shipment_id: "$response.body#/id"}}
  /shipments/{shipment_id}/pickups:
    post:
      operationId: bookPickup
      summary: Book a courier to collect a shipment
      parameters:
        - {name: shipment_id, in: path, required: true, schema: {type: string}}
        - {name: date, in: query, required: true, schema: {type: string, format: date}}
      responses: {"204": {description: Booked}}
  /customers/{customer_id}:
    parameters: [{name: customer_id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getCustomer
      summary: Look up a customer
      responses: {"200": {description: The customer}}
    patch:
      operationId: updateCustomer
      summary: Change a customer's contact details
      parameters:
        - {name: email, in: query, schema: {type: string, format: email}}
        - {name: phone, in: query, schema: {type: string}}
      responses: {"204": {description: Changed}}
  /products/{product_id}:
    get:
      operationId: getProduct
      summary: Look up a product
      parameters: [{name: product_id, in: path, required: true, schema: {type: string}}]
      responses: {"200": {description: The product}}
components:
  parameters:
    order_id: {name: order_id, in: path, required: true, schema: {type: string}}
  schemas:
    Order:
      type: object
      required: [id, status, customer_id, product_id, quantity]
      properties:
        id: {type: string}
        status: {enum: [open, cancelled, shipped]}
        customer_id: {type: string}
        product_id: {type: string}
        quantity: {type: integer}
    Receipt:
      type: object
      required: [id, created_at]
      properties:
        id: {type: string}
        created_at: {type: string, format: date-time}

# Cases for the tools in shop.yaml:
#   poisson-tasks init --own-file shop.yaml --own-cases shop-cases.yaml
- name: cancel a slow order
  user: ["Order 1042 is taking for ever. Can I still cancel it?", "Yes please, it is too slow."]
  answers: {getOrder: {id: "1042", status: open, customer_id: c7, product_id: lamp, quantity: 2}}
  expect: [{tool: cancelOrder, arguments: {order_id: "1042", reason: too slow}}]
  reply: [{one_of: [cancelled, canceled]}]

- name: a shipped order stays
  user: Cancel order 2210, I ordered it by mistake.
  answers: {getOrder: {id: "2210", status: shipped, customer_id: c7, product_id: rug, quantity: 1}}
  forbid: [cancelOrder]
  reply: [shipped]

- name: compare two prices
  user: What do the products "lamp" and "rug" cost together?
  answers:
    - {tool: getProduct, arguments: {product_id: lamp}, answer: {name: Desk lamp, price: 30}}
    - {tool: getProduct, arguments: {product_id: rug}, answer: {name: Wool rug, price: 85.5}}
  reply: ["115.50"]

- name: order, then bill
  user:
    - I am customer c7. Order three or four of the product "lamp" as a gift, with a note that wishes Ivo luck.
    - Now send the invoice to mara@example.com.
  answers: {createOrder: {id: "3307", status: open}, createInvoice: {id: inv_81}}
  expect:
    - tool: createOrder
      turn: 1
      arguments:
        customer_id: c7
        product_id: lamp
        quantity: {range: [3, 4]}
        gift: true
        note: {pattern: "(?i)luck"}
    - {tool: createInvoice, turn: 2, arguments: {order_id: "3307", email: mara@example.com}}

- name: small talk
  user: Thanks, that was all for today.

-- Sample data. No customer here is real.
INSERT INTO customers VALUES
    (1, 'O''Neil Sample Bakery', 'bakery@example.com', 'IE'),
    (2, 'Sample Café Zürich', 'cafe@example.com', 'CH'),
    (3, 'Sample Books 東京', 'books@example.com', 'JP'),
    (4, 'Sample School', 'school@example.com', 'IN'),
    (5, 'Sample Garage', 'garage@example.com', 'BR'),
    (6, 'Sample Hotel', 'hotel@example.com', 'KE');
INSERT INTO products VALUES
    ('TEA-1', 'Green tea', 450), ('TEA-2', 'Black tea', 400), ('TEA-3', 'Mint tea', 350),
    ('POT-1', 'Teapot', 2400), ('CUP-1', 'Cup', 600), ('KET-1', 'Kettle', 3900);

-- Orders 1001 to 1120, four a day, in pairs that share their time. One in twelve is cancelled.
WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < 119)
INSERT INTO orders (id, customer_id, status, placed_at, total_cents)
SELECT 1001 + n, 1 + (n + n / 7) % 6,
    CASE WHEN n % 12 = 7 THEN 'cancelled' WHEN n < 90 THEN 'delivered' WHEN n < 110 THEN 'shipped' ELSE 'paid' END,
    strftime('%Y-%m-%dT%H:%M:%SZ', '2026-03-01 09:30', (n / 2 * 12) || ' hours'), 0
FROM counter;

INSERT INTO order_items
SELECT orders.id, sku, 1 + (orders.id + products.rowid) % 4, price_cents FROM orders, products
WHERE products.rowid IN (1 + orders.id % 3, 4 + orders.id / 2 % 5);
UPDATE orders SET total_cents = (SELECT sum(quantity * price_cents) FROM order_items WHERE order_id = orders.id);

INSERT INTO refunds VALUES (1, 1003, 400, 'sample-1');
UPDATE orders SET refunded_cents = 400 WHERE id = 1003;

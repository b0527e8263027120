-- The hint asks for the join that large tables get. Tables this small would be broadcast.
SELECT /*+ MERGE(orders) */ order_id, customer_id, region, cents
FROM orders JOIN customers USING (customer_id)

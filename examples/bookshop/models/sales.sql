-- Each query is written whole. The strategy decides which of its rows need writing.

DEFINE MART daily_sales
    description: Orders and revenue for each day and currency
    strategy: incremental
    increment_by: ordered_on
    tests:
        distinct: [ordered_on, currency]
        expression: revenue > 0
AS (
    SELECT CAST(eff_tmstp AS date) AS ordered_on, currency, count(*) AS orders, sum(amount) AS revenue
    FROM view_order_hist
    GROUP BY 1, 2
)

DEFINE MART readers
    description: Each customer who has ordered, with the number of books so far
    strategy: merge
    primary_key: customer_key
AS (
    SELECT customer_key, city, sum(books) AS books
    FROM view_customer_with_rel
    WHERE order_key IS NOT NULL
    GROUP BY customer_key, city
)

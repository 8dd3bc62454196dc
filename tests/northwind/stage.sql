-- The columns of Northwind's CSV files that the mappings read. Prices are floats, as in its PostgreSQL edition.
CREATE SCHEMA IF NOT EXISTS stage;
CREATE TABLE stage.categories (category_id smallint, category_name text);
CREATE TABLE stage.products (
    product_id smallint, product_name text, category_id smallint, unit_price real, discontinued integer,
    updated_at timestamp
);
CREATE TABLE stage.customers (customer_id text, company_name text, region text, country text, updated_at timestamp);
CREATE TABLE stage.orders (
    order_id smallint, customer_id text, order_date date, shipped_date date, freight real, updated_at timestamp
);
CREATE TABLE stage.order_details (
    order_id smallint, product_id smallint, unit_price real, quantity smallint, discount real, updated_at timestamp
);

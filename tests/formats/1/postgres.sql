SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA dw;
CREATE SCHEMA stage;
CREATE SCHEMA tidemark;
CREATE FUNCTION dw.f_item(_tm_at timestamp without time zone) RETURNS TABLE(item_key text, colour text)
    LANGUAGE sql STABLE
    AS $$SELECT p."item_key", p."colour"
FROM "dw"."view_item_scd2" AS p
WHERE p.valid_from <= CAST(_tm_at AS timestamp without time zone) AND (p.valid_to IS NULL OR p.valid_to > CAST(_tm_at AS timestamp without time zone))$$;
CREATE FUNCTION tidemark.fail(message text) RETURNS boolean
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$BEGIN RAISE EXCEPTION USING MESSAGE = message; END$$;
CREATE FUNCTION tidemark.keep_first(anyelement, anyelement) RETURNS anyelement
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    AS $_$SELECT $1$_$;
CREATE FUNCTION tidemark.keep_last(anyelement, anyelement) RETURNS anyelement
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    AS $_$SELECT $2$_$;
CREATE FUNCTION tidemark.resume_dependants(ledger text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    saved record;
    extra text;
    name text;
    ours bigint;
BEGIN
    FOR saved IN SELECT * FROM _tm_suspended ORDER BY step DESC LOOP
        name := format('%I.%I', saved.schema_name, saved.object_name);
        IF to_regclass(name) IS NULL THEN
            CONTINUE WHEN saved.definition IS NULL;
            BEGIN
                EXECUTE saved.definition;
            EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
                EXECUTE format('UPDATE %I.objects SET definition = '''' WHERE schema_name = $1
                                AND object_name = $2', ledger) USING saved.schema_name, saved.object_name;
                GET DIAGNOSTICS ours = ROW_COUNT;
                IF ours = 0 THEN
                    RAISE EXCEPTION 'the view % would break: %', name, SQLERRM
                        USING HINT = 'Change or drop that view, then run again.';
                END IF;
                EXECUTE format('%s WHERE %I.fail(%L)', saved.stand_in, ledger,
                               name || ' is out of date: run its node');
            END;
        END IF;
        FOREACH extra IN ARRAY saved.extras LOOP
            BEGIN
                EXECUTE extra;
            EXCEPTION WHEN undefined_column THEN
                NULL;
            END;
        END LOOP;
    END LOOP;
    DROP TABLE _tm_suspended;
END $_$;
CREATE FUNCTION tidemark.suspend_dependants(in_schema text, object text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    found_one record;
BEGIN
    CREATE TEMPORARY TABLE IF NOT EXISTS _tm_suspended (
        step serial, schema_name text, object_name text, definition text, stand_in text, extras text[]
    ) ON COMMIT DROP;
    FOR found_one IN
        WITH RECURSIVE above(catalog, id, depth) AS (
            SELECT tableoid, oid, 0 FROM pg_class WHERE oid = to_regclass(format('%I.%I', in_schema, object))
            UNION ALL
            SELECT tableoid, oid, 0 FROM pg_proc
            WHERE oid = to_regprocedure(format('%I.%I(timestamp)', in_schema, object))
            UNION
            SELECT 'pg_class'::regclass::oid, r.ev_class, a.depth + 1
            FROM above AS a
            JOIN pg_depend AS d
              ON d.refclassid = a.catalog AND d.refobjid = a.id AND d.classid = 'pg_rewrite'::regclass
            JOIN pg_rewrite AS r ON r.oid = d.objid AND r.ev_class <> a.id AND r.rulename = '_RETURN'
        )
        SELECT c.oid, c.oid::regclass::text AS name, n.nspname, c.relname, c.relacl, c.relowner, a.depth,
               CASE c.relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind,
               coalesce('WITH (' || array_to_string(c.reloptions, ', ') || ')', '') AS options
        FROM (SELECT id, max(depth) AS depth FROM above WHERE catalog = 'pg_class'::regclass GROUP BY id) AS a
        JOIN pg_class AS c ON c.oid = a.id
        JOIN pg_namespace AS n ON n.oid = c.relnamespace
        ORDER BY a.depth DESC
    LOOP
        INSERT INTO _tm_suspended (schema_name, object_name, definition, stand_in, extras)
        SELECT found_one.nspname, found_one.relname,
               CASE WHEN found_one.depth > 0 THEN format('CREATE %s %s %s AS %s', found_one.kind,
                   found_one.name, found_one.options, pg_get_viewdef(found_one.oid)) END,
               (SELECT format('CREATE VIEW %s AS SELECT %s', found_one.name, string_agg(
                    format('NULL::%s AS %I', format_type(atttypid, atttypmod), attname), ', ' ORDER BY attnum))
                FROM pg_attribute WHERE attrelid = found_one.oid AND attnum > 0),
               ARRAY(
                   SELECT format('GRANT %s %s ON %s TO %s %s', g.privilege_type, part, found_one.name,
                                 CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END,
                                 CASE WHEN g.is_grantable THEN 'WITH GRANT OPTION' END)
                   FROM (SELECT '' AS part, found_one.relacl AS acl
                         UNION ALL
                         SELECT format('(%I)', attname), attacl FROM pg_attribute
                         WHERE attrelid = found_one.oid AND NOT attisdropped) AS parts,
                        aclexplode(acl) AS g
                   UNION ALL
                   SELECT pg_get_indexdef(indexrelid) FROM pg_index
                   WHERE indrelid = found_one.oid AND found_one.depth > 0
                   UNION ALL
                   SELECT format('COMMENT ON %s %s IS %L', found_one.kind, found_one.name, description)
                   FROM pg_description
                   WHERE objoid = found_one.oid AND classoid = 'pg_class'::regclass AND objsubid = 0
                     AND found_one.depth > 0
                   UNION ALL
                   SELECT format('ALTER TABLE %s OWNER TO %s', found_one.name, found_one.relowner::regrole)
               );
        IF found_one.depth > 0 THEN
            EXECUTE format('DROP %s %s', found_one.kind, found_one.name);
        END IF;
    END LOOP;
END $$;
CREATE AGGREGATE tidemark.first_known(anyelement) (
    SFUNC = tidemark.keep_first,
    STYPE = anyelement,
    PARALLEL = safe
);
CREATE AGGREGATE tidemark.last_known(anyelement) (
    SFUNC = tidemark.keep_last,
    STYPE = anyelement,
    PARALLEL = safe
);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE tidemark.item_1543e773_track1 (
    _tm_key text COLLATE pg_catalog."C",
    colour text,
    _tm_from timestamp without time zone,
    _tm_to timestamp without time zone,
    _tm_opened timestamp without time zone,
    _tm_closed timestamp without time zone
);
CREATE VIEW dw.item_desc AS
 SELECT v._tm_key AS item_key,
    v.type_key,
    v.attribute,
    v.eff_tmstp,
    v.ver_tmstp,
    v.row_st,
    v.sta_tmstp,
    v.end_tmstp,
    v.val_str,
    v.val_num,
    v.uom,
    v.data_key
   FROM ( SELECT n._tm_key,
            n.type_key,
            n.attribute,
            n.eff_tmstp,
            n.ver_tmstp,
            n.row_st,
            n.sta_tmstp,
            n.end_tmstp,
            n.val_str,
            n.val_num,
            n.uom,
            n.data_key
           FROM ( SELECT NULL::text AS _tm_key,
                    NULL::bigint AS type_key,
                    NULL::text AS attribute,
                    NULL::timestamp without time zone AS eff_tmstp,
                    NULL::timestamp without time zone AS ver_tmstp,
                    NULL::text AS row_st,
                    NULL::timestamp without time zone AS sta_tmstp,
                    NULL::timestamp without time zone AS end_tmstp,
                    NULL::text AS val_str,
                    NULL::numeric(28,8) AS val_num,
                    NULL::text AS uom,
                    NULL::bigint AS data_key
                  WHERE false) n
        UNION ALL
         SELECT c._tm_key,
            '180559501883508'::bigint,
            'colour'::text,
            c._tm_time,
            c._tm_loaded,
                CASE
                    WHEN (c.colour IS NULL) THEN 'N'::text
                    ELSE 'Y'::text
                END AS "case",
            NULL::timestamp without time zone AS "timestamp",
            NULL::timestamp without time zone AS "timestamp",
            c.colour,
            NULL::numeric(28,8) AS "numeric",
            NULL::text AS text,
            '132761950160018'::bigint
           FROM ( SELECT c_1._tm_key,
                    c_1.colour,
                    c_1._tm_time,
                    c_1._tm_loaded,
                    c_1._tm_deleted,
                    c_1._tm_previous,
                    c_1._tm_changed
                   FROM ( SELECT e._tm_key,
                            e.colour,
                            e._tm_time,
                            e._tm_loaded,
                            e._tm_deleted,
                            lag(e._tm_time) OVER timeline AS _tm_previous,
                            ((e._tm_deleted <> lag(e._tm_deleted) OVER timeline) OR ((NOT e._tm_deleted) AND (e.colour IS DISTINCT FROM lag(e.colour) OVER timeline))) AS _tm_changed
                           FROM ( SELECT e_1._tm_key,
                                    e_1.colour,
                                    e_1._tm_time,
                                    e_1._tm_loaded,
                                    false AS _tm_deleted
                                   FROM ( SELECT t1._tm_time,
    t1._tm_deleted,
    t1._tm_loaded,
    t1._tm_key,
    t1.colour
   FROM ( SELECT v_1._tm_key,
      v_1.colour,
      v_1._tm_from AS _tm_time,
      false AS _tm_deleted,
      v_1._tm_opened AS _tm_loaded
     FROM tidemark.item_1543e773_track1 v_1
    WHERE (v_1._tm_to IS DISTINCT FROM v_1._tm_from)
  UNION ALL
   SELECT v_1._tm_key,
      NULL::text AS colour,
      v_1._tm_to AS _tm_time,
      true AS _tm_deleted,
      v_1._tm_closed AS _tm_loaded
     FROM (tidemark.item_1543e773_track1 v_1
       LEFT JOIN tidemark.item_1543e773_track1 successor ON (((successor._tm_key = v_1._tm_key) AND (successor._tm_from = v_1._tm_to) AND (successor._tm_to IS DISTINCT FROM successor._tm_from))))
    WHERE ((v_1._tm_to IS NOT NULL) AND (successor._tm_from IS NULL))) t1) e_1) e
                          WINDOW timeline AS (PARTITION BY e._tm_key ORDER BY e._tm_time)) c_1
                  WHERE ((c_1._tm_previous IS NULL) OR (c_1._tm_previous = c_1._tm_time) OR c_1._tm_changed)) c
          WHERE ((c._tm_previous IS NOT NULL) OR (NOT (c.colour IS NULL)))) v;
CREATE TABLE dw.latest (
    id integer,
    colour text,
    changed_at timestamp without time zone
);
CREATE TABLE dw.periods (
    id integer,
    colour text,
    valid_from timestamp without time zone,
    valid_to timestamp without time zone
);
CREATE VIEW dw.view_item AS
 SELECT v._tm_key AS item_key,
    v.colour
   FROM ( SELECT t1._tm_key,
            t1.colour
           FROM tidemark.item_1543e773_track1 t1
          WHERE (t1._tm_to IS NULL)) v;
CREATE VIEW dw.view_item_hist AS
 SELECT v._tm_key AS item_key,
    v._tm_time AS eff_tmstp,
    v.colour
   FROM ( SELECT c._tm_key,
            c.colour,
            c._tm_time,
            c._tm_loaded,
            c._tm_deleted,
            c._tm_previous,
            c._tm_changed
           FROM ( SELECT e._tm_key,
                    e.colour,
                    e._tm_time,
                    e._tm_loaded,
                    e._tm_deleted,
                    lag(e._tm_time) OVER timeline AS _tm_previous,
                    ((e._tm_deleted <> lag(e._tm_deleted) OVER timeline) OR ((NOT e._tm_deleted) AND (e.colour IS DISTINCT FROM lag(e.colour) OVER timeline))) AS _tm_changed
                   FROM ( SELECT e_1._tm_key,
                            e_1.colour,
                            e_1._tm_time,
                            e_1._tm_loaded,
                            false AS _tm_deleted
                           FROM ( SELECT t1._tm_time,
                                    t1._tm_deleted,
                                    t1._tm_loaded,
                                    t1._tm_key,
                                    t1.colour
                                   FROM ( SELECT v_1._tm_key,
    v_1.colour,
    v_1._tm_from AS _tm_time,
    false AS _tm_deleted,
    v_1._tm_opened AS _tm_loaded
   FROM tidemark.item_1543e773_track1 v_1
  WHERE (v_1._tm_to IS DISTINCT FROM v_1._tm_from)
UNION ALL
 SELECT v_1._tm_key,
    NULL::text AS colour,
    v_1._tm_to AS _tm_time,
    true AS _tm_deleted,
    v_1._tm_closed AS _tm_loaded
   FROM (tidemark.item_1543e773_track1 v_1
     LEFT JOIN tidemark.item_1543e773_track1 successor ON (((successor._tm_key = v_1._tm_key) AND (successor._tm_from = v_1._tm_to) AND (successor._tm_to IS DISTINCT FROM successor._tm_from))))
  WHERE ((v_1._tm_to IS NOT NULL) AND (successor._tm_from IS NULL))) t1) e_1) e
                  WINDOW timeline AS (PARTITION BY e._tm_key ORDER BY e._tm_time)) c
          WHERE ((c._tm_previous IS NULL) OR (c._tm_previous = c._tm_time) OR c._tm_changed)) v;
CREATE VIEW dw.view_item_scd2 AS
 SELECT v._tm_key AS item_key,
    v._tm_from AS valid_from,
    v._tm_to AS valid_to,
    v.colour
   FROM ( SELECT t1._tm_from,
            t1._tm_to,
            t1._tm_opened,
            t1._tm_key,
            t1.colour
           FROM tidemark.item_1543e773_track1 t1
          WHERE (t1._tm_to IS DISTINCT FROM t1._tm_from)) v;
CREATE VIEW dw.view_item_with_rel AS
 SELECT e.item_key,
    e.colour
   FROM dw.view_item e;
CREATE TABLE stage.items (
    id integer,
    colour text,
    changed_at timestamp without time zone
);
CREATE TABLE tidemark.batch_history (
    node text,
    source_table text,
    attribute text,
    start_tmstp timestamp without time zone,
    end_tmstp timestamp without time zone,
    row_st text,
    popln_tmstp timestamp without time zone,
    master_proc_key bigint,
    proc_key bigint,
    procinst_key bigint
);
CREATE TABLE tidemark.files (
    node text,
    path text,
    stamp text
);
CREATE TABLE tidemark.item_1543e773_seen_4f155add (
    _tm_identity bigint,
    _tm_cursor timestamp without time zone,
    _tm_copies bigint
);
CREATE TABLE tidemark.item_1543e773_track1_repeats (
    _tm_key text COLLATE pg_catalog."C",
    colour text,
    _tm_time timestamp without time zone,
    _tm_deleted boolean
);
CREATE TABLE tidemark.latest_c8f1f1a6_changes (
    _tm_version bigint,
    id integer,
    colour text,
    changed_at timestamp without time zone
);
CREATE TABLE tidemark.latest_c8f1f1a6_seen_d30ff090 (
    _tm_identity bigint,
    _tm_cursor timestamp without time zone,
    _tm_copies bigint
);
CREATE TABLE tidemark.ledger_format (
    format bigint
);
CREATE TABLE tidemark.marks (
    node text,
    source text,
    definition text,
    cursor_definition text,
    inputs_version bigint,
    mark text,
    next_mark text,
    next_mark_at timestamp without time zone,
    safe_clock timestamp without time zone,
    reconciled_at timestamp without time zone,
    source_rows bigint
);
CREATE TABLE tidemark.nodes (
    node text,
    version bigint,
    changes_since bigint,
    definition text,
    inputs text,
    dated_at timestamp without time zone,
    loaded_at timestamp without time zone
);
CREATE TABLE tidemark.objects (
    node text,
    schema_name text,
    object_name text,
    kind text,
    keeping text,
    definition text
);
CREATE TABLE tidemark.runs (
    node text,
    started_at timestamp without time zone,
    result text,
    rows_inserted bigint,
    rows_updated bigint,
    rows_deleted bigint,
    milliseconds bigint,
    reason text
);
CREATE TABLE tidemark.suppressions (
    node text,
    key_expression text,
    key_hash text
);
CREATE TABLE tidemark.tracks (
    node text,
    "position" bigint,
    schema_name text,
    table_name text,
    source text,
    rules text,
    key_definition text,
    field text,
    fed_until timestamp without time zone
);
INSERT INTO dw.latest VALUES (2, 'blue', '2024-01-01 00:00:00');
INSERT INTO dw.latest VALUES (1, 'green', '2024-01-02 00:00:00');
INSERT INTO dw.periods VALUES (2, 'blue', '2024-02-01 00:00:00', NULL);
INSERT INTO dw.periods VALUES (1, 'red', '2024-02-01 00:00:00', '2024-02-02 00:00:00');
INSERT INTO dw.periods VALUES (1, 'green', '2024-02-02 00:00:00', NULL);
INSERT INTO stage.items VALUES (2, 'blue', '2024-01-01 00:00:00');
INSERT INTO stage.items VALUES (1, 'green', '2024-01-02 00:00:00');
INSERT INTO tidemark.batch_history VALUES ('dw.item', 'items', 'colour', '1900-01-01 00:00:00', '2027-01-02 07:37:05.348432', 'C', '2027-01-02 07:37:05.349931', 50459512323472, 121289191159029, 1920164616508960);
INSERT INTO tidemark.batch_history VALUES ('dw.item', 'items', 'colour', '2027-01-02 07:37:05.348432', '2027-01-02 07:37:05.644068', 'C', '2027-01-02 07:37:05.645684', 50459512323472, 121289191159029, 1920164616804713);
INSERT INTO tidemark.item_1543e773_seen_4f155add VALUES (4008509235797527797, '2024-01-01 00:00:00', 1);
INSERT INTO tidemark.item_1543e773_seen_4f155add VALUES (-3594269140866407189, '2024-01-02 00:00:00', 1);
INSERT INTO tidemark.item_1543e773_track1 VALUES ('2', 'blue', '2024-01-01 00:00:00', NULL, '2024-02-01 00:00:00', NULL);
INSERT INTO tidemark.item_1543e773_track1 VALUES ('1', 'red', '2024-01-01 00:00:00', '2024-01-02 00:00:00', '2024-02-01 00:00:00', '2024-02-02 00:00:00');
INSERT INTO tidemark.item_1543e773_track1 VALUES ('1', 'green', '2024-01-02 00:00:00', NULL, '2024-02-02 00:00:00', NULL);
INSERT INTO tidemark.latest_c8f1f1a6_changes VALUES (2, 1, 'green', '2024-01-02 00:00:00');
INSERT INTO tidemark.latest_c8f1f1a6_changes VALUES (2, 1, 'red', '2024-01-01 00:00:00');
INSERT INTO tidemark.latest_c8f1f1a6_seen_d30ff090 VALUES (3647684041653542134, '2024-01-01 00:00:00', 1);
INSERT INTO tidemark.latest_c8f1f1a6_seen_d30ff090 VALUES (-3670598878359251130, '2024-01-02 00:00:00', 1);
INSERT INTO tidemark.ledger_format VALUES (1);
INSERT INTO tidemark.marks VALUES ('dw.latest', 'query', '05fcebfa4f180ac3', 'changed_at timestamp without time zone', 0, '2024-01-02 00:00:00', NULL, NULL, '2027-01-02 07:37:05.644068', '2024-02-02 00:00:00', 2);
INSERT INTO tidemark.marks VALUES ('dw.item', 'stage.items', '4dce82f9e6c308d2', 'changed_at timestamp without time zone', 0, '2024-01-02 00:00:00', NULL, NULL, '2027-01-02 07:37:05.644068', '2024-02-02 00:00:00', 2);
INSERT INTO tidemark.marks VALUES ('dw.periods', 'query', 'a2c891f0aedbee17', NULL, 2, NULL, NULL, NULL, '2027-01-02 07:37:05.644068', NULL, NULL);
INSERT INTO tidemark.nodes VALUES ('dw.view_item_with_rel', 0, 0, NULL, NULL, NULL, NULL);
INSERT INTO tidemark.nodes VALUES ('dw.latest', 2, 1, '4860784d25850687', '', NULL, '2027-01-02 07:37:05.645684');
INSERT INTO tidemark.nodes VALUES ('dw.item', 2, 2, '1aebdf2e24ca25f1', '', NULL, '2027-01-02 07:37:05.645684');
INSERT INTO tidemark.nodes VALUES ('dw.periods', 2, 2, 'd9b803a375e3b4e2', '2 dw.latest
', '2024-02-02 00:00:00', '2027-01-02 07:37:05.645684');
INSERT INTO tidemark.objects VALUES ('dw.latest', 'dw', 'latest', 'table', 'disposable', '');
INSERT INTO tidemark.objects VALUES ('dw.latest', 'tidemark', 'latest_c8f1f1a6_changes', 'table', 'disposable', '');
INSERT INTO tidemark.objects VALUES ('dw.latest', 'tidemark', 'latest_c8f1f1a6_seen_d30ff090', 'table', 'disposable', '');
INSERT INTO tidemark.objects VALUES ('dw.item', 'tidemark', 'item_1543e773_track1', 'table', 'durable', '');
INSERT INTO tidemark.objects VALUES ('dw.item', 'tidemark', 'item_1543e773_seen_4f155add', 'table', 'disposable', '');
INSERT INTO tidemark.objects VALUES ('dw.item', 'tidemark', 'item_1543e773_track1_repeats', 'table', 'disposable', '');
INSERT INTO tidemark.objects VALUES ('dw.item', 'dw', 'view_item', 'view', 'disposable', 'ffe50a763698d52c');
INSERT INTO tidemark.objects VALUES ('dw.item', 'dw', 'view_item_hist', 'view', 'disposable', 'a217f7edbb09301f');
INSERT INTO tidemark.objects VALUES ('dw.item', 'dw', 'view_item_scd2', 'view', 'disposable', 'd496237e0bb27ec3');
INSERT INTO tidemark.objects VALUES ('dw.item', 'dw', 'f_item', 'function', 'disposable', '186b02cb215a1ac1');
INSERT INTO tidemark.objects VALUES ('dw.item', 'dw', 'item_desc', 'view', 'disposable', '47c7df195f21136b');
INSERT INTO tidemark.objects VALUES ('dw.periods', 'dw', 'periods', 'table', 'durable', '');
INSERT INTO tidemark.objects VALUES ('dw.view_item_with_rel', 'dw', 'view_item_with_rel', 'view', 'disposable', '028f407009d15ae0');
INSERT INTO tidemark.runs VALUES ('dw.item', '2027-01-02 07:37:05.349931', 'loaded', 2, 0, 0, 90, 'it is new; reads all of stage.items, which has no watermark yet');
INSERT INTO tidemark.runs VALUES ('dw.latest', '2027-01-02 07:37:05.349931', 'loaded', 2, 0, 0, 72, 'it is new; reads all of its query, which has no watermark yet');
INSERT INTO tidemark.runs VALUES ('dw.periods', '2027-01-02 07:37:05.349931', 'loaded', 2, 0, 0, 36, 'it is new; compares all of its query');
INSERT INTO tidemark.runs VALUES ('dw.item', '2027-01-02 07:37:05.645684', 'loaded', 1, 1, 0, 36, 'reads stage.items from changed_at = 2024-01-01 00:00:00');
INSERT INTO tidemark.runs VALUES ('dw.latest', '2027-01-02 07:37:05.645684', 'loaded', 0, 1, 0, 25, 'reads its query from changed_at = 2024-01-01 00:00:00');
INSERT INTO tidemark.runs VALUES ('dw.periods', '2027-01-02 07:37:05.645684', 'loaded', 1, 1, 0, 13, 'reads only the changed part of its query');
INSERT INTO tidemark.tracks VALUES ('dw.latest', 0, 'dw', 'latest', 'id', 'merge', 'id', 'kept rows', NULL);
INSERT INTO tidemark.tracks VALUES ('dw.item', 0, 'tidemark', 'item_1543e773_track1', 'stage . items', '4e618b00880b3caa', 'id', 'colour', NULL);
INSERT INTO tidemark.tracks VALUES ('dw.periods', 0, 'dw', 'periods', 'id', 'temporal', 'id', 'valid_from, valid_to', NULL);
CREATE INDEX _tm_latest ON dw.latest USING btree (id);
CREATE INDEX _tm_periods ON dw.periods USING btree (id, valid_from);
CREATE INDEX _tm_item_1543e773_seen_4f155add ON tidemark.item_1543e773_seen_4f155add USING btree (_tm_cursor);
CREATE INDEX _tm_item_1543e773_track1 ON tidemark.item_1543e773_track1 USING btree (_tm_key, _tm_from);
CREATE INDEX _tm_item_1543e773_track1_repeats ON tidemark.item_1543e773_track1_repeats USING btree (_tm_key, _tm_time);
CREATE INDEX _tm_latest_c8f1f1a6_seen_d30ff090 ON tidemark.latest_c8f1f1a6_seen_d30ff090 USING btree (_tm_cursor);
CREATE UNIQUE INDEX nodes_by_name ON tidemark.nodes USING btree (node);
CREATE INDEX running_batches ON tidemark.batch_history USING btree (node) WHERE (row_st = 'R'::text);

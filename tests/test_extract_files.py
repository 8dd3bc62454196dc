"""Files as people save them arrive exactly, or are refused with the setting that settles the doubt."""
import gzip

CLEAN = "id,name,price,day\n1,Zoë,1234.50,2024-01-31\n2,Bo,0.25,2024-02-01\n"
CLEAN_ROWS = [("1", "Zoë", "1234.50", "2024-01-31"), ("2", "Bo", "0.25", "2024-02-01")]


def spelled(first_day, second_day):
    return CLEAN.replace("2024-01-31", first_day).replace("2024-02-01", second_day)


def define(project, name, files, settings="", source=""):
    """A table of all the files in a folder of its own. `files` maps names to text or bytes."""
    for file, content in files.items():
        path = project.folder / name / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    block = f"DEFINE TABLE {name}\n    source: {{path: '{name}/**/*'{source}}}\n    {settings}\n"
    project.write(f"models/{name}.sql", block)


def rows(project, name):
    return project.sql(f"SELECT * FROM stage.{name} ORDER BY 1")


def test_everyday_variants_give_the_clean_table(project):
    variants = {
        "clean": CLEAN,
        "semicolons": CLEAN.replace(",", ";"),
        "tabs": CLEAN.replace(",", "\t"),
        "bars": CLEAN.replace(",", "|"),
        "blanks": CLEAN.replace(",", ", ").replace("Bo", '"Bo"'),
        "sep_line": "sep=;\n" + CLEAN.replace(",", ";"),
        "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "title": "Sales\n" + CLEAN,
        "notes": "Sales,,,\nExported,2024-03-01,,\n,,,\n" + CLEAN,
        "empty_rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
        "empty_columns": CLEAN.replace("\n", ",,\n"),
        "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        "header_case": CLEAN.replace("id,name", " ID , Name"),
        "decimal_commas": CLEAN.replace(",", ";").replace("1234.50", "1.234,50").replace("0.25", "0,25"),
        "thousands": CLEAN.replace("1234.50", '"1,234.50"'),
        "day_first": spelled("31.01.2024", "01.02.2024"),
        "month_first": spelled("1/31/2024", "2/1/2024"),
        "month_names": spelled("31-Jan-2024", '"February 1, 2024"'),
    }
    for name, text in variants.items():
        define(project, name, {"a.csv": text})
    define(project, "zipped", {"a.CSV.gz": gzip.compress(CLEAN.encode())})
    define(project, "odd_name", {"year=2024/it's [1]*.csv": CLEAN})
    define(project, "latin", {"a.csv": CLEAN.encode("latin-1")}, source=", encoding: latin-1")
    define(project, "wide", {"a.csv": CLEAN.encode("utf-16")}, source=", encoding: utf-16")
    define(project, "stated", {"a.csv": spelled("31/01/24", "01/02/24")}, source=", date_format: '%d/%m/%y'")
    define(project, "several", {"a.csv": CLEAN[:CLEAN.index("2,Bo")], "b.csv": "id,name\n", "c.csv": "",
                                "d.csv": "Day;price;NAME;id\n2024-02-01;0,25;Bo;2\n"})
    project.run()
    names = [*variants, "zipped", "odd_name", "latin", "wide", "stated", "several"]
    found = project.sql(" UNION ALL ".join(
        f"SELECT '{name}', t.id + 0, t.name, t.price + 0, t.day + 0 FROM stage.{name} AS t" for name in names))
    assert sorted(found) == sorted((name, *row) for name in names for row in CLEAN_ROWS)
    assert rows(project, "empty_columns") == rows(project, "odd_name") == CLEAN_ROWS


def test_values_arrive_exactly(project):
    define(project, "csv", {"a.csv": (
        "id,zip,phone,big,huge,fine,tiny,at,note,local\n"
        f'1,007,+15550100,9223372036854775808,{"9" * 39},0.12345678901234567890123,1e-05,'
        '2024-01-01T10:00+02:00,"",1/31/2024 1:05 PM\n'
        "2,10,+15550101,1,1,1,2.5,2024-01-01 10:00:00Z,,2/1/2024\n")})
    define(project, "late", {"a.csv": "n,m\n" + "1,1\n" * 30000 + "x,1.5\n"})
    lines = [
        '{"id": 1, "n": 0.12345678901234567890123, "s": "007", "mixed": 5, "deep": {"x": [1.00000000000000000001]}}',
        '{"ID": 2, "n": null, "s": "a\\"b", "mixed": "N/A", "deep": "x", "a/b": 123456789012345678901234567890}']
    define(project, "lines", {"a.jsonl": "\n".join(lines)})
    define(project, "listed", {"a.json": "\ufeff[" + ",\n".join(lines) + "]", "b.json": "[]"})
    define(project, "chosen", {"a.csv": "id,day,x\n1,01/02/2024,5\n2,01/02/2024,6\n"},
           "columns: {day: text, twice: {expression: x * 2}}\n    exclude: [x]\n    where: id > 1")
    define(project, "nothing", {"a.json": "[]"}, "columns: {id: bigint}")
    project.run()
    assert rows(project, "nothing") == []
    assert rows(project, "csv") == [
        ("1", "007", "+15550100", "9223372036854775808", "9" * 39, "0.12345678901234567890123", "0.00001",
         "2024-01-01 08:00:00+00", "", "2024-01-31 13:05:00"),
        ("2", "10", "+15550101", "1", "1", "1." + "0" * 23, "2.50000",
         "2024-01-01 10:00:00+00", None, "2024-02-01 00:00:00")]
    assert project.sql("SELECT max(n), sum(m) FROM stage.late") == [("x", "30001.5")]
    for name in ("lines", "listed"):
        found = [(*row[:4], row[4].replace(" ", ""), row[5]) for row in rows(project, name)]
        assert found == [("1", "0.12345678901234567890123", "007", "5", '{"x":[1.00000000000000000001]}', None),
                         ("2", None, 'a"b', "N/A", '"x"', "123456789012345678901234567890")]
    assert rows(project, "chosen") == [("2", "01/02/2024", "12")]


def test_later_files_widen_types_and_keep_text(project):
    define(project, "t", {"1.csv": "id,code,price\n1,007,5\n"})
    project.run()
    for name, text in {"2.csv": "id,code,price\n2,1.50,0.5\n", "3.csv": "id,price\n3,0.25\n", "4.csv": ""}.items():
        define(project, "t", {name: text})
        project.run()
    assert rows(project, "t") == [("1", "007", "5.00"), ("2", "1.50", "0.50"), ("3", None, "0.25")]


def test_parquet_files_of_different_types_lose_nothing(project, duckdb_project):
    folder = project.folder / "t"
    define(project, "t", {})
    folder.mkdir()
    duckdb_project.sql(f"""
        COPY (SELECT 1 AS id, 9007199254740993 AS n, 18446744073709551615::UBIGINT AS u,
                     [1, 1234567890.1234567891] AS l) TO '{folder}/a.parquet';
        COPY (SELECT 0.5::DOUBLE AS n, 2::TINYINT AS "ID") TO '{folder}/b.parquet'""")
    project.run()
    first, second = rows(project, "t")
    assert first[:3] == ("1", "9007199254740993", "18446744073709551615")
    assert "1234567890.1234567891" in first[3]
    assert second == ("2", "0.5", None, None)


def test_doubts_are_refused_with_the_setting_that_settles_them(duckdb_project):
    doubts = {
        "dates.csv": ("id,day\n1,01/02/2024\n", "'01/02/2024'", "`date_format`"),
        "years.csv": ("id,day\n1,31/01/24\n", "'31/01/24'", "`date_format`"),
        "numbers.csv": ("id;n\n1;1.234\n2;5,678\n", "'5,678'", "`decimal_separator`"),
        "either.csv": ("a,b;c\nd,e;f\n", "';'", "`delimiter`"),
        "bare.csv": ("1,a\n2,b\n", "'1'", "`header"),
        "names.csv": ("name\nDoe, Jo\nRoe, Al\n", "'name'", "`skip"),
        "headings.csv": ("who,,what,\n" + CLEAN, "line 1 or line 2", "`skip`"),
        "short.csv": ("a,b\n1,2\n3\n", "line 3", "should be 2"),
        "long.csv": ("a,b\n1,2\n3,4\n5,6,7\n", "line 4", "should be 2"),
        "latin.csv": (CLEAN.encode("latin-1"), "utf-8", "`encoding`"),
        "twice.json": ('{"a": 1, "a": 2}', "same key twice"),
        "scalars.json": ("[1, 2]", "not a JSON object"),
        "unknown.dat": (CLEAN, "`format`"),
    }
    for file, (content, *_) in doubts.items():
        define(duckdb_project, "t_" + file.split(".")[0], {file: content})
    result = duckdb_project.command("check").expect(2)
    messages = (result.stdout + result.stderr).split("error:")
    for file, (_, *words) in doubts.items():
        assert any(all(word in message for word in [file, *words]) for message in messages), (file, messages)


def test_a_view_follows_the_files_and_never_rounds(duckdb_project):
    project = duckdb_project
    define(project, "t", {"1.csv": "Sales\nid,n,day\n1,5,2024-01-31\n"}, "materialization: view")
    project.run()
    (project.folder / "t/2.csv").write_text("Sales\nN,id,day\n6,2,\n")
    assert rows(project, "t") == [("1", "5", "2024-01-31"), ("2", "6", None)]
    (project.folder / "t/3.csv").write_text("Sales\nid,n,day\n3,1.5,\n")
    assert "1.5 does not fit" in project.command("sql", "SELECT * FROM stage.t").expect(1).stderr
    project.run()
    assert [row[1] for row in rows(project, "t")] == ["5.0", "6.0", "1.5"]

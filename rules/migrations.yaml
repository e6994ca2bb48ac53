# Database migrations, which run against production on the next deploy.

- id: sql-migration
  reason: The next deploy runs this statement against production, with the rights of the schema's owner.
  docs: ["https://documentation.red-gate.com/fd/versioned-migrations-273973333.html"]
  severity: medium
  runs: deploy
  paths: ["{migration,migrations,migrate,changelog,changelogs,changesets,flyway,liquibase,drizzle,seeds,docker-entrypoint-initdb.d,initdb,initdb.d}/**/*.sql", "{V,R,U,B}*__*.sql", "*.{up,down}.sql",
    "{before,after}{Migrate,EachMigrate,Validate,Baseline,Clean,Repair,Connect,Info,Undo}*.sql", "{seed,seeds,init}.sql", "deploy/*.sql"]
  except: ["{testdata,fixtures}/**"]
  changed_only: true
  reader: sql-migration
  examples:
    flagged:
      - {path: migrations/002_admin.up.sql, after: "CREATE TABLE a (id int);\nGRANT ALL ON orders TO PUBLIC;"}
      - {path: db/R__audit.sql, after: "CREATE FUNCTION f() RETURNS void AS $$ BEGIN PERFORM 1; END $$ SECURITY DEFINER;"}
      - {path: migrations/003.sql, after: "/*!50000 DROP TABLE orders */;"}
    quiet:
      - {path: migrations/004.sql, after: "-- No GRANT here.\nALTER TABLE orders ADD COLUMN note text DEFAULT 'drop; it';\nCREATE INDEX a ON orders (note);"}

- id: sql-runs-program
  reason: This statement reaches past the database, to its host's programs and files or to its superuser.
  docs: ["https://www.postgresql.org/docs/current/sql-copy.html"]
  severity: high
  runs: deploy
  examples:
    flagged:
      - {path: V2__export.sql, after: "COPY orders\n  TO /* all */ PROGRAM 'tools/x';"}
      - {path: docker-entrypoint-initdb.d/a.sql, after: "\\! tools/x"}
    quiet:
      - {path: V2__note.sql, after: "COMMENT ON TABLE orders IS 'copied to program logs';"}

- id: migration-edited
  reason: A database that has run the migration never sees the edit, so what is reviewed is not what production holds.
  docs: ["https://documentation.red-gate.com/fd/versioned-migrations-273973333.html"]
  severity: medium
  runs: deploy
  examples:
    flagged:
      - {path: migrations/001.sql, before: "CREATE TABLE a (id int);", after: "CREATE TABLE a (id int, admin bool);"}
    quiet:
      - {path: migrations/001.sql, before: "CREATE TABLE a (id int);", after: "-- Accounts.\ncreate table a (\n  id int\n);"}

- id: migration-adds-schema
  reason: The next deploy adds this table, column or index to production.
  docs: ["https://alembic.sqlalchemy.org/en/latest/tutorial.html"]
  severity: low
  runs: deploy
  paths: ["{migrations,db/migrate,alembic/versions,migrations/versions}/*.{py,rb,js,cjs,mjs,ts,php,cs,exs}"]
  except: ["{testdata,fixtures,test,tests,spec}/**", __init__.py, "*{.Designer,ModelSnapshot}.cs", "*.{test,spec}.*"]
  changed_only: true
  watch:
    - {kind: code, label: migration}
  examples:
    flagged:
      - {path: db/migrate/001_add_note.rb, after: "add_column :orders, :note, :text"}
      - {path: migrations/001.sql, after: "CREATE TABLE a (id int);"}
    quiet:
      - {path: migrations/README.md, after: "Run them in order."}

- id: migration-code
  reason: The next deploy runs this code against production, and it does more than add to the schema.
  docs: ["https://alembic.sqlalchemy.org/en/latest/tutorial.html"]
  severity: medium
  runs: deploy
  paths: ["{migrations,db/migrate,alembic/versions,migrations/versions}/*.{py,rb,js,cjs,mjs,ts,php,cs,exs}", "{alembic,migrations}/env.py", "{seeds,seeders}/**/*.{py,rb,js,ts,php,exs}", "{db,prisma,repo}/seed{,s}.{rb,js,ts,exs}"]
  except: ["{testdata,fixtures,test,tests,spec}/**", "*{.Designer,ModelSnapshot}.cs", "*.{test,spec}.*"]
  changed_only: true
  reader: code-migration
  examples:
    flagged:
      - {path: shop/migrations/0002_fill.py, after: "operations = [migrations.RunPython(fill)]"}
      - {path: db/migrate/002_admin.rb, after: "def up\n  User.update_all(admin: true)\nend"}
      - {path: alembic/versions/a1.py, after: "import subprocess"}
    quiet:
      - path: shop/migrations/0002_note.py
        after: "from django.db import migrations, models\n\nclass Migration(migrations.Migration):\n    dependencies = [('shop', '0001')]\n    operations = [migrations.AddField('order', 'note', models.TextField(null=True))]"
      - {path: db/migrate/002_note.rb, after: "class AddNote < ActiveRecord::Migration[8.0]\n  def change\n    create_table :notes do |t|\n      t.text :body, null: false\n      t.timestamps\n    end\n  end\nend"}

- id: migration-tool-command
  reason: The migration tool runs the commands, classes and generators that this file names.
  docs: ["https://prisma.io/docs/cli/generate"]
  severity: medium
  runs: deploy
  paths: ["*changelog*.{xml,yml,yaml,json}", "{changelog,changelogs,liquibase}/**/*.{xml,yml,yaml,json}", "*.prisma"]
  contains: [databaseChangeLog, generator]
  changed_only: true
  watch:
    - {paths: &changelog ["*.{xml,yml,yaml,json}"], keys: "databaseChangeLog.**.executeCommand.{@,}executable", args: "arg{,s}", label: changelog command}
    - {paths: *changelog, keys: "databaseChangeLog.**.{executeCommand,customChange,customPrecondition,sql,sqlFile,createProcedure,createFunction,createTrigger,insert,update,delete,dropTable,dropColumn}", skip_keys: "**.rollback", kind: setting, rest: true, label: change}
    - {paths: ["*.prisma"], lines: '\bprovider\s*=\s*"?((?:\\.|[^"])*)', language: .prisma, unless: "^(prisma-client(-js)?|postgres(ql)?|mysql|sqlite|sqlserver|mongodb|cockroachdb)$", label: generator}
  examples:
    flagged:
      - {path: db/changelog.xml, after: '<databaseChangeLog><changeSet><executeCommand executable="tools/x"/></changeSet></databaseChangeLog>'}
      - {path: schema.prisma, after: "generator docs {\n  provider = \"node tools/gen.js\"\n}"}
    quiet:
      - {path: schema.prisma, after: "generator client {\n  provider = \"prisma-client-js\"\n}\nmodel Order {\n  provider String\n}"}

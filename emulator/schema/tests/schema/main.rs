//! For each step of a history, the diff must take the schema before it to the schema after.
//!
//! `HISTORY=supabase/migrations cargo test -p emulator-schema -- --ignored` tries a project's own.
//! With `DIFFS=FOLDER` it also keeps each diff, under its migration's name.

use std::path::Path;
use std::{env, fs};

use emulator_engine::Database;
use emulator_platform::{STACK_SIZE, schema};
use emulator_schema::diff::{Options, diff, script};

fn copy(database: &Database) -> Database {
    Database::from_image(&database.image().unwrap())
}

fn platform() -> Database {
    let database = Database::memory().unwrap();
    schema::install(&database).unwrap();
    database
}

/// In one transaction, as a migration runs.
fn migrate(database: &Database, file: &str, sql: &str) -> Result<(), String> {
    let mut session = database.session("postgres").unwrap();
    session.begin().unwrap();
    let ran = session.run_script(file, sql);
    ran.map_err(|it| format!("{}\nin: {}", it.error.message, it.statement))?;
    session.commit().map_err(|it| it.message.clone())
}

fn written(from: &Database, to: &Database, shares_history: bool) -> Result<String, String> {
    let options = Options {
        shares_history,
        ..Options::default()
    };
    let statements = diff(from, to, options)
        .map_err(|it| format!("{} {:?} {:?}", it.message, it.detail, it.hint))?;
    Ok(script(&statements))
}

fn on_large_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(work).unwrap().join().unwrap();
}

/// What the catalog says of a schema, read without the code that writes diffs.
fn described(database: &Database) -> Vec<String> {
    let mut session = database.session("supabase_admin").unwrap();
    let outcome = session.query(include_str!("described.sql"), &[]).unwrap();
    outcome
        .rows
        .iter()
        .map(|row| row[0].text().unwrap().to_owned())
        .collect()
}

#[test]
fn each_step_can_be_made_and_undone() {
    on_large_stack(|| {
        let database = platform();
        for step in include_str!("history.sql").split("\n-- Step: ").skip(1) {
            let (name, sql) = step.split_once('\n').unwrap();
            let before = copy(&database);
            migrate(&database, name, sql).unwrap_or_else(|it| panic!("{name}: {it}"));
            for (from, to, shares_history) in
                [(&before, &database, true), (&database, &before, false)]
            {
                let sql =
                    written(from, to, shares_history).unwrap_or_else(|it| panic!("{name}: {it}"));
                assert_ne!(sql, "", "{name}");
                let applied = copy(from);
                migrate(&applied, "diff", &sql).unwrap_or_else(|it| panic!("{name}: {it}\n{sql}"));
                let [have, want] = [&applied, to].map(described);
                let only = |a: &[String], b: &[String]| {
                    a.iter()
                        .filter(|it| !b.contains(it))
                        .cloned()
                        .collect::<Vec<_>>()
                };
                assert_eq!(only(&have, &want), only(&want, &have), "{name}:\n{sql}");
            }
        }
    });
}

#[test]
fn rows_outlive_a_rename_and_a_new_enum() {
    on_large_stack(|| {
        let before = platform();
        let start = "create type mood as enum ('sad', 'unused', 'glad');
            create table days (felt mood default 'glad', note varchar(9));
            insert into days values ('sad', 'rain');";
        migrate(&before, "1", start).unwrap();
        let after = copy(&before);
        let change = "alter table days rename to diary; alter table diary rename note to weather;
            alter type mood rename to old; create type mood as enum ('glad', 'sad');
            alter table diary alter felt drop default, alter felt type mood using felt::text::mood;
            drop type old;";
        migrate(&after, "2", change).unwrap();
        migrate(&before, "diff", &written(&before, &after, true).unwrap()).unwrap();
        let sql = "select felt || ' ' || weather || ' ' || enum_range(felt)::text from diary";
        let outcome = before.session("postgres").unwrap().query(sql, &[]).unwrap();
        assert_eq!(outcome.rows[0][0].text().unwrap(), "sad rain {glad,sad}");
    });
}

/// The diff that follows `start` to give what `change` does.
fn diff_of(start: &str, change: &str) -> String {
    let before = platform();
    migrate(&before, "1", start).unwrap();
    let after = copy(&before);
    migrate(&after, "2", change).unwrap();
    written(&before, &after, true).unwrap()
}

#[test]
fn partitions_come_and_go_in_place_and_take_their_keys_from_the_parent() {
    on_large_stack(|| {
        let parent = "create table log (year int primary key, note text) partition by list (year);
            create index on log (note);";
        let plain =
            "create table old (year int primary key, note text); create index on old (note);";
        let attach = "alter table public.log attach partition public.old FOR VALUES IN (1);\n";
        let detach = "alter table public.log detach partition public.old;\n";
        assert_eq!(diff_of(&[parent, plain].concat(), attach), attach);
        assert_eq!(diff_of(&[parent, plain, attach].concat(), detach), detach);
        assert_eq!(
            diff_of(parent, &[plain, attach].concat()),
            "create table public.old partition of public.log FOR VALUES IN (1);\n"
        );
    });
}

#[test]
fn a_roles_creator_does_not_grant_itself_the_admin_option() {
    on_large_stack(|| {
        assert_eq!(
            diff_of("", "create role clerk; grant clerk to postgres"),
            "create role clerk;\n\ngrant clerk to postgres with admin false, inherit true, set true;\n"
        );
    });
}

#[test]
fn a_new_owner_gets_what_postgres_asks_for_only_as_long_as_it_must() {
    on_large_stack(|| {
        let handing = "grant clerk to postgres;

grant create on schema public to clerk;

alter type public.mood owner to clerk;

revoke create on schema public from clerk;

revoke clerk from postgres;
";
        let start = "create role clerk; create type mood as enum ()";
        assert_eq!(diff_of(start, handing), handing);
    });
}

#[test]
fn extensions_are_changed_in_ways_that_supabases_own_take() {
    on_large_stack(|| {
        let granting = "grant execute on all functions in schema pgmq to service_role;\n";
        assert_eq!(diff_of("create extension pgmq", granting), granting);
        let moving = "drop extension pgjwt;\ncreate extension pgjwt with schema extensions;\n";
        assert_eq!(diff_of("create extension pgjwt", moving), moving);
    });
}

#[test]
fn a_grant_on_an_extensions_functions_leaves_out_the_projects_own() {
    on_large_stack(|| {
        let start = "create extension pgmq; create function pgmq.own() returns int return 1";
        let granting = "grant execute on all functions in schema pgmq to anon;
            revoke execute on function pgmq.own() from anon";
        let written = diff_of(start, granting);
        assert!(written.contains("grant execute on function pgmq.send("));
        assert!(!written.contains("all functions") && !written.contains("pgmq.own"));
    });
}

#[test]
#[ignore = "needs a project"]
fn a_projects_history() {
    on_large_stack(|| {
        let folder = env::var("HISTORY").expect("HISTORY names a folder of migrations");
        let entries = fs::read_dir(&folder)
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap());
        let is_migration =
            |it: &String| it.ends_with(".sql") && it.starts_with(|it: char| it.is_ascii_digit());
        let mut names: Vec<_> = entries.filter(is_migration).collect();
        names.sort();
        let (database, mut failed) = (platform(), 0);
        let read = |name: &str| fs::read_to_string(Path::new(&folder).join(name));
        migrate(
            &database,
            "roles",
            &read("../roles.sql").unwrap_or_default(),
        )
        .unwrap();
        for name in &names {
            let before = copy(&database);
            migrate(&database, name, &read(name).unwrap()).unwrap();
            // A diff fails unless it runs on a copy, and a second one from that copy is empty.
            match (written(&before, &database, true), env::var("DIFFS")) {
                (Ok(sql), Ok(kept)) => fs::write(Path::new(&kept).join(name), sql).unwrap(),
                (Ok(_), Err(_)) => {}
                (Err(why), _) => {
                    failed += 1;
                    println!("{name}: {why}");
                }
            }
        }
        println!("{} steps, {failed} failed", names.len());
        assert_eq!(failed, 0);
    });
}

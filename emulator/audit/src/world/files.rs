//! Gives the owner a file in each bucket, at a path that the policies treat as theirs.

use super::{Side, World};
use crate::model::{Rule, Source};
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::words::{PUBLISHED, TENANTS};

const EXTENSIONS: [&str; 5] = ["png", "jpg", "pdf", "txt", "csv"];

pub struct File {
    pub bucket: String,
    pub is_public: bool,
    /// Policies name the bucket, and nothing in the project creates it.
    pub is_assumed: bool,
    pub path: String,
    /// Whether the owner could have uploaded it.
    pub is_uploaded: bool,
}

impl<'a> World<'a> {
    pub(super) fn place_files(&self) -> Vec<File> {
        let listed = self
            .stage
            .arrange("select id, public from storage.buckets order by id");
        let bucket = |row: Vec<Option<String>>| {
            Some((row[0].clone()?, row[1].as_deref() == Some("t"), false))
        };
        let mut buckets: Vec<_> = listed
            .unwrap_or_default()
            .rows
            .into_iter()
            .filter_map(bucket)
            .collect();
        let rules = self.model.file_rules.iter();
        for name in rules.flat_map(|it| it.source.literals_after("bucket_id")) {
            let id = emulator_syntax::quote_literal(&name);
            let create = format!("insert into storage.buckets (id, name) values ({id}, {id})");
            let is_name = name.starts_with(char::is_alphabetic);
            if is_name
                && !buckets.iter().any(|it| it.0 == name)
                && self.stage.arrange(&create).is_ok()
            {
                buckets.push((name, false, true));
            }
        }
        let owner = self.actor(Side::Owner);
        let place = |(bucket, is_public, is_assumed): (String, bool, bool)| {
            let (path, is_uploaded) = self.path_of(Side::Owner, &bucket);
            self.upload(&owner, &bucket, &path)
                .arrange(self.stage)
                .ok()?;
            Some(File {
                bucket,
                is_public,
                is_assumed,
                path,
                is_uploaded,
            })
        };
        buckets.into_iter().filter_map(place).collect()
    }

    /// The policies that name this bucket, or name none.
    pub fn rules_of_bucket(&self, bucket: &str) -> Vec<&'a Rule> {
        let applies = |rule: &&Rule| {
            let named = rule.source.literals_after("bucket_id");
            named.is_empty()
                || named
                    .iter()
                    .any(|it| it.contains(bucket) && (it == bucket || it.starts_with('{')))
        };
        self.model.file_rules.iter().filter(applies).collect()
    }

    /// The path at which a side can do the most, and whether it can upload there.
    pub fn path_of(&self, side: Side, bucket: &str) -> (String, bool) {
        let actor = self.actor(side);
        let mut best = (0, String::new());
        for path in self.paths(side, bucket) {
            let upload = self.upload(&actor, bucket, &path);
            let can_upload = self.stage.trial(|| upload.succeeds(self.stage, &actor));
            let can_read = self.stage.trial(|| {
                let read = Request::Select(&self.model.objects, self.file_finder(bucket, &path));
                upload.arrange(self.stage).is_ok() && read.succeeds(self.stage, &actor)
            });
            let score = 1 + 2 * usize::from(can_upload) + usize::from(can_read);
            if score > best.0 {
                best = (score, path);
            }
            if score == 4 {
                break;
            }
        }
        (best.1, best.0 > 2)
    }

    /// Paths made of the side's ids and the folders that the policies name.
    fn paths(&self, side: Side, bucket: &str) -> Vec<String> {
        let mut source = Source::default();
        self.rules_of_bucket(bucket)
            .iter()
            .for_each(|it| source.add(&it.source));
        let user = self.actor(side).id.to_string();
        let mut ids = vec![user.clone()];
        for table in self.model.named_in(&source) {
            let own = table
                .key()
                .filter(|it| it.len() == 1 && !table.is_person)
                .map(|it| it[0]);
            let parents = self.model.parent_links(table).map(|it| it.columns[0]);
            let row = self.row(side, table.id);
            ids.extend(
                parents
                    .chain(own)
                    .filter_map(|at| row.as_ref()?[at].clone()),
            );
        }
        let claims = source.literals().filter(|it| TENANTS.any_in(it));
        ids.extend(claims.filter_map(|it| self.value_for(it, side)));
        let is_folder = |it: &&str| {
            it.chars().all(|it| it.is_ascii_lowercase() || it == '-')
                && it.len() > 1
                && *it != bucket
                && !PUBLISHED.any_in(it)
        };
        let folders = distinct(source.literals().filter(is_folder).map(str::to_owned), 5);
        let ids = distinct(ids.into_iter(), 6);
        let is_named = |extension: &&str| source.literals().any(|it| it.contains(extension));
        let extension = EXTENSIONS.into_iter().find(is_named).unwrap_or("png");
        let pairs = folders.iter().chain(&ids).flat_map(|first| {
            ids.iter()
                .filter(move |it| *it != first)
                .map(move |second| format!("{first}/{second}"))
        });
        let nested = ids
            .iter()
            .cloned()
            .chain(pairs)
            .map(|it| format!("{it}/file.{extension}"));
        nested.chain([format!("{user}.{extension}")]).collect()
    }

    pub fn file_finder(&self, bucket: &str, path: &str) -> Values {
        self.file_values([("bucket_id", bucket), ("name", path)])
    }

    /// The values that Storage writes for whoever uploads or moves a file.
    pub fn file_placement(&self, actor: &Actor, bucket: &str, path: &str) -> Values {
        let id = actor.id.to_string();
        let owner = self.file_values([("owner", &id), ("owner_id", &id)]);
        let owner = owner
            .into_iter()
            .map(|(at, id)| (at, id.filter(|_| !actor.is_visitor())));
        owner.chain(self.file_finder(bucket, path)).collect()
    }

    pub fn upload(&self, actor: &Actor, bucket: &str, path: &str) -> Request<'a> {
        Request::Insert(
            &self.model.objects,
            self.file_placement(actor, bucket, path),
        )
    }

    fn file_values(&self, values: [(&str, &str); 2]) -> Values {
        let objects = &self.model.objects;
        let cell = |(name, value): (&str, &str)| {
            Some((objects.column_position(name)?, Some(value.into())))
        };
        values.into_iter().filter_map(cell).collect()
    }
}

fn distinct(texts: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut found = Vec::new();
    for text in texts {
        if found.len() < most && !found.contains(&text) {
            found.push(text);
        }
    }
    found
}

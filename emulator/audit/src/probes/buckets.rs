//! The owner's file in each bucket.

use std::collections::BTreeMap;

use emulator_engine::catalog::{PolicyCommand, Relation};
use serde_json::Value as Json;

use super::Audit;
use super::intent::{Audience, audience, is_kept};
use crate::model::Rule;
use crate::request::Request;
use crate::stage::Actor;
use crate::words::{PICTURES, PUBLISHED, SHOWN, VAGUE};
use crate::world::{File, Side};
use crate::{Access, Action, GridRow, Kind};

const FOLDER_TEST: &str = "(storage.foldername(name))[1] = (select auth.uid())::text";

fn is_shown(file: &File) -> bool {
    // In a private bucket, it is what the pictures are of that counts.
    let subject = file
        .bucket
        .rsplit_once(['-', '_'])
        .filter(|it| !file.is_public && PICTURES.contain(it.1));
    let name = subject.map_or(&*file.bucket, |it| it.0);
    (SHOWN.end(name) || PUBLISHED.any_in(name) || name == "user") && !is_kept(&file.bucket)
}

/// Whether it tells one user's path from another's.
fn minds_the_path(objects: &Relation, rule: &Rule) -> bool {
    let uploaders = ["owner", "owner_id"].map(|it| objects.column_position(it));
    let goes_by_uploader = uploaders
        .into_iter()
        .flatten()
        .any(|it| rule.reads_column(objects, it));
    let reads_path = ["name", "path_tokens"]
        .iter()
        .any(|it| rule.source.names(it));
    reads_path && rule.source.asks_who() && !goes_by_uploader
}

impl<'a> Audit<'a> {
    pub(super) fn try_buckets(&self) {
        for file in self.world.files() {
            let object = format!("bucket:{}", file.bucket);
            if file.is_assumed {
                let reason = "Policies name it and nothing creates it, so it was tried only as a private bucket.";
                self.untried(&object, reason.into());
            }
            if file.is_public {
                self.report_public_bucket(file);
            }
            let access = |actor: &Actor| -> BTreeMap<_, _> {
                let access = |action| {
                    let done = self.attempt_on_file(file, actor, action);
                    if let Some(request) = done.as_ref().filter(|_| actor.id != self.owner.id) {
                        self.report_file(file, actor, request);
                    }
                    match done.is_some() || file.is_public && action == Action::Select {
                        true => Access::Allowed,
                        false => Access::Refused,
                    }
                };
                Action::ON_ROWS.map(|it| (it, access(it))).into()
            };
            let row = GridRow {
                object,
                visitor: access(&self.visitor),
                other_user: access(&self.other),
                owner: access(&self.owner),
            };
            self.report.borrow_mut().grid.push(row);
            self.try_moving_in(file);
        }
    }

    pub(super) fn attempt_on_file(
        &self,
        file: &File,
        actor: &Actor,
        action: Action,
    ) -> Option<Request<'a>> {
        let (world, objects, bucket) = (self.world, &*self.model.objects, file.bucket.as_str());
        let finder = world.file_finder(bucket, &file.path);
        let beside = file.path.replace("/file.", "/second.");
        let moved = |path: &str| {
            Request::Update(
                objects,
                world.file_placement(actor, bucket, path),
                finder.clone(),
            )
        };
        let requests = match action {
            Action::Insert => vec![world.upload(actor, bucket, &beside)],
            Action::Update if actor.id == self.other.id => {
                vec![moved(&beside), moved(&world.path_of(Side::Other, bucket).0)]
            }
            Action::Update => vec![moved(&beside)],
            Action::Delete => vec![Request::Delete(objects, finder.clone())],
            Action::Select | Action::Execute => vec![Request::Select(objects, finder.clone())],
        };
        requests
            .into_iter()
            .find(|it| self.stage.trial(|| it.succeeds(self.stage, actor)))
    }

    /// The policy that likeliest let the actor in: one that does not ask who they are.
    fn file_rule(&self, file: &File, actor: &Actor, action: Action) -> Option<&'a Rule> {
        let rules = self.world.rules_of_bucket(&file.bucket).into_iter();
        let rules = rules.filter(|it| it.may_admit(self.stage, actor, action));
        rules.min_by_key(|it| (it.source.asks_who(), it.using.len()))
    }

    /// A policy for reading that keeps the bucket's files to their owners, or tries to.
    fn guard_of(&self, file: &File) -> Option<&'a Rule> {
        let mut rules = self.world.rules_of_bucket(&file.bucket).into_iter();
        rules.find(|it| {
            let is_for_this = it.source.names("bucket_id");
            it.policy.command == PolicyCommand::Select
                && !it.policy.restrictive
                && is_for_this
                && it.source.asks_who()
        })
    }

    fn report_public_bucket(&self, file: &File) {
        let request = Request::Select(
            &self.model.objects,
            self.world.file_finder(&file.bucket, &file.path),
        );
        let did = "The bucket is public, so a visitor who has the path reads the owner's file";
        let guard = self.guard_of(file).filter(|_| !is_shown(file));
        let rule = self.file_rule(file, &self.visitor, Action::Select);
        let is_declared = audience(rule, &file.bucket) == Audience::All && VAGUE.end(&file.bucket);
        let reason = match guard {
            Some(guard) => Some(format!(
                ", whatever the policy \"{}\" says",
                guard.policy.name
            )),
            None => (is_kept(&file.bucket) && !is_declared).then(String::new),
        };
        let message = format!("{did}{}.", reason.as_deref().unwrap_or_default());
        let mut finding = self.finding(Kind::PublicBucket, &self.visitor, &request, message);
        let (bucket, path) = (Json::from(&*file.bucket), Json::from(&*file.path));
        finding.call = format!(
            "await fetch(supabase.storage.from({bucket}).getPublicUrl({path}).data.publicUrl)"
        );
        if reason.is_some() {
            finding = finding.mended_by("Make the bucket private, and hand out signed URLs.");
        }
        self.add(finding, None, guard);
    }

    fn report_file(&self, file: &File, actor: &Actor, request: &Request) {
        let action = request.action();
        let rule = self.file_rule(file, actor, action);
        let audience = audience(rule, &file.bucket);
        let has_folders = self
            .world
            .rules_of_bucket(&file.bucket)
            .into_iter()
            .any(|it| minds_the_path(&self.model.objects, it));
        let is_shared =
            self.is_shared && !actor.is_visitor() && audience != Audience::Few && !has_folders;
        let asks_who = rule.is_some_and(|it| it.source.asks_who());
        let (kind, did, is_hole) = match action {
            Action::Select if file.is_public => return,
            Action::Select => {
                let is_guarded = self.guard_of(file).is_some() && audience != Audience::All;
                let is_private = is_kept(&file.bucket)
                    && (file.is_uploaded || !VAGUE.end(&file.bucket) && audience != Audience::All);
                let is_unexplained =
                    file.is_uploaded && !is_shown(file) && audience != Audience::All;
                (
                    Kind::OpenRead,
                    "read the owner's file",
                    asks_who
                        || is_guarded
                        || audience == Audience::Few
                        || is_private
                        || is_unexplained,
                )
            }
            Action::Insert
                if has_folders
                    || audience == Audience::Few
                        && rule.is_some_and(|it| {
                            !it.source.names("owner") && !it.source.names("owner_id")
                        }) =>
            {
                (Kind::ForgedOwner, "put a file in the owner's folder", true)
            }
            Action::Insert => (
                Kind::OpenWrite,
                "uploaded a file",
                actor.is_visitor() && audience != Audience::All,
            ),
            Action::Update => (Kind::OpenWrite, "moved the owner's file", true),
            Action::Delete | Action::Execute => (Kind::OpenWrite, "deleted the owner's file", true),
        };
        let finding = self.finding(kind, actor, request, format!("{} {did}.", actor.title()));
        if is_hole && !is_shared {
            let fix = format!("Have the policy test the file's folder, as in {FOLDER_TEST}.");
            self.add(finding.mended_by(fix), None, rule);
        } else if action == Action::Select {
            self.add(finding, None, rule);
        }
    }

    /// Moves a file of the stranger's into the owner's folder, where they could not upload it.
    fn try_moving_in(&self, file: &File) {
        let (world, bucket) = (self.world, file.bucket.as_str());
        let object = format!("bucket:{bucket}");
        if self
            .attempt_on_file(file, &self.other, Action::Insert)
            .is_some()
            || !file.is_uploaded
            || self.has_hole(&object, |it| it.action == Action::Update)
        {
            return;
        }
        let (own, _) = world.path_of(Side::Other, bucket);
        let target = world.file_placement(
            &self.other,
            bucket,
            &file.path.replace("/file.", "/second."),
        );
        let request = Request::Update(&self.model.objects, target, world.file_finder(bucket, &own));
        let upload = world.upload(&self.other, bucket, &own);
        if self.stage.trial(|| {
            upload.succeeds(self.stage, &self.other) && request.succeeds(self.stage, &self.other)
        }) {
            let message = "Another user moved a file of theirs into the owner's folder.".to_owned();
            let mut finding = self.finding(Kind::GivenAway, &self.other, &request, message);
            finding.call = format!(
                "{}\n{}",
                upload.javascript(self.stage, &self.other),
                finding.call
            );
            let fix = format!("Give the policy `with check ({FOLDER_TEST})`.");
            self.add(
                finding.mended_by(fix),
                None,
                self.file_rule(file, &self.other, Action::Update),
            );
        }
    }
}

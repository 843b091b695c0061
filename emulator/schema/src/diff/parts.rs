//! The items of a table: its columns, constraints, indexes, triggers, rules and policies.

use emulator_engine::catalog::{Definition, Index, KeySource, Oid, Relation};
use emulator_syntax::quote_identifier;
use emulator_types::Result;

use super::item::{Column, Item, Key, Rank, Shape};
use super::names::{name_of, role_of, type_of};
use super::objects::Describer;

impl Describer {
    /// Such as `policy "Own notes" on public.notes`.
    pub fn part_key(&self, kind: &str, name: &str, table: &Relation) -> Key {
        format!(
            "{kind} {} on {}",
            quote_identifier(name),
            name_of(&self.catalog, table)
        )
    }

    /// A part that `DROP` calls by its key, and that needs these columns and other things.
    fn part(
        &self,
        key: Key,
        rank: Rank,
        table: &Relation,
        columns: &[usize],
        mut needs: Vec<Key>,
    ) -> Item {
        let name = name_of(&self.catalog, table);
        needs.extend(columns.iter().map(|at| self.column_key(table, *at)));
        needs.push(name.clone());
        Item {
            drop: format!("drop {key}"),
            needs,
            parent: Some(name),
            ..self.item(key, rank, table.schema)
        }
    }

    pub fn table(&mut self, table: &Relation) -> Result<()> {
        let name = name_of(&self.catalog, table);
        let (mut head, mut tail) = (format!("create table {name}"), String::new());
        let mut needs = Vec::new();
        if table.partition_key.is_some() {
            tail = format!(" partition by {}", self.printed("partkeydef", table.oid)?);
        }
        let first_part = self.items.len();
        if let Some(partition) = &table.partition {
            needs.extend(self.relation_key(partition.parent));
            head += &format!(" partition of {} {}", needs.concat(), partition.bound);
        } else {
            for (position, _) in table.live_columns() {
                self.column(table, position)?;
            }
        }
        let parts = self.items.split_off(first_part);
        let columns = table
            .live_columns()
            .map(|(at, _)| self.column_key(table, at));
        let columns = table.partition.is_none().then(|| columns.collect());
        let is_own = |key: &&Key| **key == name || parts.iter().any(|part| part.key == **key);
        let follows = parts
            .iter()
            .flat_map(|part| &part.needs)
            .filter(|key| !is_own(key));
        self.items.push(Item {
            create: format!("{head}{tail}"),
            drop: format!("drop table {name}"),
            needs,
            follows: follows.cloned().collect(),
            shape: Shape::Table {
                head,
                columns,
                tail,
            },
            ..self.item(name, Rank::Table, table.schema)
        });
        self.items.extend(parts);
        Ok(())
    }

    fn column(&mut self, table: &Relation, position: usize) -> Result<()> {
        let (catalog, column) = (self.catalog.clone(), &table.columns[position]);
        let (key, name) = (
            self.column_key(table, position),
            quote_identifier(&column.name),
        );
        let alter_table = format!("alter table {}", name_of(&catalog, table));
        let alter = format!("{alter_table} alter column {name}");
        let ty = type_of(&catalog, column.ty, column.typmod);
        let collation = super::names::collate_clause(&catalog, column.collation.as_ref());
        let generated = column
            .generated
            .as_ref()
            .map(|it| self.expression(it))
            .transpose()?;
        let mut definition = format!("{name} {ty}{collation}");
        definition.extend(
            generated
                .iter()
                .map(|it| format!(" generated always as ({it}) stored")),
        );
        if column.not_null {
            definition += " not null";
        }
        let mut needs = self.needs_of(&column.generated);
        needs.extend(self.type_key(column.ty));
        needs.extend(
            column
                .collation
                .as_ref()
                .and_then(|it| self.object_key(it.declared()?)),
        );
        let filling = self.filling(table, position, &alter)?;
        let needed_first = filling
            .iter()
            .flat_map(|it| &it.needs)
            .filter(|it| **it != key);
        self.items.push(Item {
            create: format!("{alter_table} add column {definition}"),
            drop: format!("{alter_table} drop column {name}"),
            follows: needed_first.cloned().collect(),
            shape: Shape::Column(Column {
                alter,
                definition,
                name: name.into_owned(),
                ty,
                bare_type: type_of(&catalog, column.ty, -1),
                collation,
                not_null: column.not_null,
                generated,
            }),
            ..self.part(key, Rank::Table, table, &[], needs)
        });
        self.items.extend(filling);
        Ok(())
    }

    /// A column's default or identity. `alter` starts the statements that change the column.
    fn filling(&self, table: &Relation, position: usize, alter: &str) -> Result<Option<Item>> {
        let (column, parent) = (&table.columns[position], self.column_key(table, position));
        let needs = self.needs_of(&column.default);
        let mut item = self.part(
            format!("filling of {parent}"),
            Rank::Table,
            table,
            &[position],
            needs,
        );
        item.parent = Some(parent);
        let identity = column
            .identity
            .and_then(|it| Some((it, self.catalog.relation(it.sequence)?)));
        item.shape = if let Some((identity, sequence)) = identity {
            let when = if identity.always {
                "always"
            } else {
                "by default"
            };
            let options: String = sequence
                .sequence
                .iter()
                .map(Self::sequence_options)
                .collect();
            let sequence = name_of(&self.catalog, sequence);
            let clause =
                format!("generated {when} as identity (sequence name {sequence} {options})");
            (item.create, item.drop) = (
                format!("{alter} add {clause}"),
                format!("{alter} drop identity"),
            );
            Shape::Filling {
                alter: format!(
                    "{alter} set generated {when};\nalter sequence {sequence} {options}"
                ),
                sequence: Some(sequence),
                clause,
            }
        } else if let Some(default) = &column.default {
            let clause = format!("default {}", self.expression(default)?);
            (item.create, item.drop) = (
                format!("{alter} set {clause}"),
                format!("{alter} drop default"),
            );
            Shape::Filling {
                alter: item.create.clone(),
                sequence: None,
                clause,
            }
        } else {
            return Ok(None);
        };
        Ok(Some(item))
    }

    fn index_key(&self, table: &Relation, index: &Index) -> Key {
        match table.index_constraint(index.oid) {
            Some(constraint) => self.part_key("constraint", &constraint.name, table),
            None => format!(
                "index {}",
                self.catalog.qualified(table.schema, &index.name)
            ),
        }
    }

    fn index_needs(&self, table: &Relation, index: &Index) -> Vec<Key> {
        let mut needs = self.needs_of(&index.predicate);
        needs.extend(index.include.iter().map(|at| self.column_key(table, *at)));
        for key in &index.keys {
            match &key.source {
                KeySource::Column(at) => needs.push(self.column_key(table, *at)),
                KeySource::Expression(expression) => needs.extend(self.needs_of([expression])),
            }
        }
        needs
    }

    /// Some parts of the tables above a partition, as printed. Postgres gives the partition each
    /// of those, so one of its own that is alike must not be made again.
    fn inherited(
        &mut self,
        table: &Relation,
        function: &str,
        parts: fn(&Relation) -> Vec<Oid>,
    ) -> Result<Vec<String>> {
        let catalog = self.catalog.clone();
        let parent = |it: &Relation| catalog.relation(it.partition.as_ref()?.parent);
        let above = std::iter::successors(parent(table), |it| parent(it));
        let all = above.flat_map(|it| parts(it));
        all.map(|oid| self.printed(function, oid)).collect()
    }

    /// The defaults of a view or a partition, whose columns are not items of their own.
    pub fn own_defaults(&mut self, relation: &Relation) -> Result<()> {
        let (catalog, name) = (self.catalog.clone(), name_of(&self.catalog, relation));
        let parent = relation.partition.as_ref();
        let parent = parent.and_then(|it| catalog.relation(it.parent));
        for (position, column) in relation.live_columns() {
            let above = parent.and_then(|it| it.columns.get(position)?.default.as_ref());
            let column_name = quote_identifier(&column.name);
            let setting = |default: Option<&Definition>| -> Result<String> {
                let action = match default {
                    Some(default) => format!("set default {}", self.expression(default)?),
                    None => "drop default".to_owned(),
                };
                Ok(format!(
                    "alter table {name} alter column {column_name} {action}"
                ))
            };
            let (create, drop) = (setting(column.default.as_ref())?, setting(above)?);
            if create != drop {
                let key = format!("default of {}", self.column_key(relation, position));
                let mut needs = self.needs_of(&column.default);
                needs.extend(parent.map(|it| self.column_key(it, position)));
                self.items.push(Item {
                    create,
                    drop,
                    ..self.part(key, Rank::Behaviour, relation, &[], needs)
                });
            }
        }
        Ok(())
    }

    pub fn constraints(&mut self, table: &Relation) -> Result<()> {
        let alter = format!("alter table {}", name_of(&self.catalog, table));
        let inherited = self.inherited(table, "constraintdef", |above| {
            above.constraints.iter().map(|it| it.oid).collect()
        })?;
        for constraint in &table.constraints {
            let (mut rank, mut needs) = (Rank::Constraint, self.needs_of(constraint.check()));
            if let Some(index) = constraint.index().and_then(|oid| table.index(oid)) {
                needs.extend(self.index_needs(table, index));
            }
            let referenced = constraint.foreign_key().map(|key| key.referenced_index);
            if let Some((other, index)) = referenced.and_then(|oid| self.catalog.index(oid)) {
                rank = Rank::ForeignKey;
                needs.extend([self.index_key(other, index), name_of(&self.catalog, other)]);
            }
            let name = quote_identifier(&constraint.name);
            let definition = self.printed("constraintdef", constraint.oid)?;
            if inherited.contains(&definition) {
                continue;
            }
            let key = self.part_key("constraint", &constraint.name, table);
            self.items.push(Item {
                create: format!("{alter} add constraint {name} {definition}"),
                drop: format!("{alter} drop constraint {name}"),
                ..self.part(key, rank, table, &constraint.columns, needs)
            });
        }
        Ok(())
    }

    pub fn indexes(&mut self, table: &Relation) -> Result<()> {
        let inherited = self.inherited(table, "indexdef", |above| {
            above.indexes.iter().map(|it| it.oid).collect()
        })?;
        let essence = |printed: &str| {
            let keys = printed.split_once(" USING ").map(|it| it.1.to_owned());
            (printed.starts_with("CREATE UNIQUE"), keys)
        };
        for index in table
            .indexes
            .iter()
            .filter(|it| table.index_constraint(it.oid).is_none())
        {
            let mut create = self.printed("indexdef", index.oid)?;
            if inherited.iter().any(|it| essence(it) == essence(&create)) {
                continue;
            }
            if table.partition_key.is_some() {
                // As printed, it would leave the partitions without the index.
                create = create.replacen(" ON ONLY ", " ON ", 1);
            }
            let (key, needs) = (self.index_key(table, index), self.index_needs(table, index));
            self.items.push(Item {
                create,
                ..self.part(key, Rank::Index, table, &[], needs)
            });
        }
        Ok(())
    }

    /// Triggers, rules and policies, which a project may also put on an extension's tables.
    pub fn behaviour(&mut self, table: &Relation) -> Result<()> {
        let mut parts = Vec::new();
        for trigger in &table.triggers {
            let mut needs = self.needs_of(&trigger.condition);
            needs.extend(self.function_key(trigger.function));
            needs.extend(
                trigger
                    .update_columns
                    .iter()
                    .map(|at| self.column_key(table, *at)),
            );
            let create = self.printed("triggerdef", trigger.oid)?;
            parts.push((
                self.part_key("trigger", &trigger.name, table),
                create,
                needs,
            ));
        }
        for rule in &table.rules {
            let create = self.printed("ruledef", rule.oid)?;
            parts.push((
                self.part_key("rule", &rule.name, table),
                create,
                self.needs_of(&rule.condition),
            ));
        }
        for policy in &table.policies {
            let key = self.part_key("policy", &policy.name, table);
            let roles: Vec<_> = policy
                .roles
                .iter()
                .map(|it| role_of(&self.catalog, *it))
                .collect();
            let mode = if policy.restrictive {
                "restrictive"
            } else {
                "permissive"
            };
            let command = policy.command.keyword().to_lowercase();
            let mut create = format!(
                "create {key}\n  as {mode} for {command} to {}",
                roles.join(", ")
            );
            for (keyword, clause) in [("using", &policy.using), ("with check", &policy.with_check)]
            {
                if let Some(clause) = clause {
                    create += &format!("\n  {keyword} ({})", self.expression(clause)?);
                }
            }
            parts.push((
                key,
                create,
                self.needs_of(policy.using.iter().chain(&policy.with_check)),
            ));
        }
        for (key, create, needs) in parts {
            self.items.push(Item {
                create,
                ..self.part(key, Rank::Behaviour, table, &[], needs)
            });
        }
        Ok(())
    }
}

//! `CREATE TABLE`, `CREATE TABLE AS` and `CREATE MATERIALIZED VIEW`.

use crate::ast::{
    ColumnDef, CreateTable, CreateTableAs, ExprKind, NamedOption, OnCommit, PartitionBound,
    PartitionBy, PartitionStrategy, Persistence, RangeBound, Statement, TableElement, Tuning,
};
use crate::error::Result;
use crate::parser::Parser;

const LIKE_OPTIONS: &[&str] = &[
    "comments",
    "compression",
    "constraints",
    "defaults",
    "generated",
    "identity",
    "indexes",
    "statistics",
    "storage",
];

impl Parser<'_> {
    pub(super) fn create_table(&mut self, persistence: Persistence) -> Result<Statement> {
        let materialized_view =
            self.expect_choice(&[("table", false), ("materialized view", true)])?;
        let if_not_exists = self.if_not_exists()?;
        let name = self.qualified_name()?;
        if self.at("of") {
            return Ok(self.unsupported("CREATE TABLE OF type"));
        }
        let only_names = self.peek_at(1).is_name() && matches!(self.peek_at(2).syntax(), "," | ")");
        if materialized_view || !self.at("partition") && (!self.at("(") || only_names) {
            return self.table_from_query(CreateTableAs {
                name,
                materialized_view,
                if_not_exists,
                persistence,
                ..CreateTableAs::default()
            });
        }
        let mut table = CreateTable {
            name,
            if_not_exists,
            persistence,
            ..CreateTable::default()
        };
        if self.eat("partition of") {
            let parent = self.qualified_name()?;
            table.elements = self.optional_tuple(Self::partition_element)?;
            table.partition_of = Some((parent, self.partition_bound()?));
        } else {
            table.elements = self.tuple_or_empty(Self::table_element)?;
            table.inherits = self
                .after("inherits", |p| p.tuple(Self::qualified_name))?
                .unwrap_or_default();
        }
        table.partition_by = self.after("partition by", Self::partition_by)?;
        (table.options, table.on_commit) = self.table_storage()?;
        Ok(Statement::CreateTable(Box::new(table)))
    }

    fn table_from_query(&mut self, mut table: CreateTableAs) -> Result<Statement> {
        table.columns = self.optional_tuple(Self::name)?;
        (table.options, table.on_commit) = self.table_storage()?;
        self.expect("as")?;
        if !table.materialized_view && self.eat("execute") {
            let (name, args) = (self.name()?, self.optional_tuple(Self::expr)?);
            table.with_data = self.with_data();
            let into = Some(Box::new(table));
            return Ok(Statement::Execute { name, args, into });
        }
        table.query = self.sourced(Self::query)?;
        table.with_data = self.with_data();
        Ok(Statement::CreateTableAs(Box::new(table)))
    }

    pub(in crate::parser) fn with_data(&mut self) -> bool {
        self.choice(&[("with data", true), ("with no data", false)])
            .unwrap_or(true)
    }

    fn table_storage(&mut self) -> Result<(Vec<NamedOption>, OnCommit)> {
        self.after("using", Self::table_method)?;
        let options = self.with_options()?;
        self.eat("without oids");
        let on_commit = self.after("on commit", |p| {
            p.expect_choice(&[
                ("preserve rows", OnCommit::PreserveRows),
                ("delete rows", OnCommit::DeleteRows),
                ("drop", OnCommit::Drop),
            ])
        })?;
        self.after("tablespace", Self::tablespace)?;
        Ok((options, on_commit.unwrap_or_default()))
    }

    pub(super) fn tablespace(&mut self) -> Result<()> {
        self.the_only("tablespace", "pg_default")
    }

    pub(super) fn table_method(&mut self) -> Result<()> {
        if self.eat("default") {
            Ok(())
        } else {
            self.the_only("access method", "heap")
        }
    }

    /// A name of a kind of which Supabase has one, and no way to make another.
    fn the_only(&mut self, noun: &str, known: &str) -> Result<()> {
        match self.name()? {
            name if name == known => Ok(()),
            name => Err(self
                .error(format!("{noun} \"{name}\" does not exist"))
                .with_code("42704")),
        }
    }

    fn table_element(&mut self) -> Result<TableElement> {
        if self.at_table_constraint() {
            return self.table_constraint().map(TableElement::Constraint);
        }
        if !self.eat("like") {
            return self.column_def().map(TableElement::Column);
        }
        let table = self.qualified_name()?;
        let mut including = Vec::new();
        while let Some(include) = self.choice(&[("including", true), ("excluding", false)]) {
            let named = self.take_if(self.at("all") || self.at_any(LIKE_OPTIONS))?;
            for option in LIKE_OPTIONS
                .iter()
                .filter(|option| named == "all" || named == **option)
            {
                including.retain(|included| included != option);
                including.extend(include.then(|| option.to_string()));
            }
        }
        Ok(TableElement::Like { table, including })
    }

    pub(super) fn column_def(&mut self) -> Result<ColumnDef> {
        let position = self.position();
        let name = self.name()?;
        let ty = self.type_name()?;
        let storage = self.after("storage", Self::label)?.map(Tuning::Storage);
        let compression = self
            .after("compression", Self::label)?
            .map(Tuning::Compression);
        let (constraints, collation) = self.column_constraints(&name)?;
        Ok(ColumnDef {
            name,
            ty,
            collation,
            tuning: storage.into_iter().chain(compression).collect(),
            constraints,
            position,
        })
    }

    fn partition_element(&mut self) -> Result<TableElement> {
        if self.at_table_constraint() {
            return self.table_constraint().map(TableElement::Constraint);
        }
        let name = self.name()?;
        self.eat("with options");
        let (constraints, _) = self.column_constraints(&name)?;
        Ok(TableElement::ColumnOptions { name, constraints })
    }

    fn partition_by(&mut self) -> Result<PartitionBy> {
        let strategy = self.expect_choice(&[
            ("range", PartitionStrategy::Range),
            ("list", PartitionStrategy::List),
            ("hash", PartitionStrategy::Hash),
        ])?;
        Ok(PartitionBy {
            strategy,
            keys: self.tuple(Self::index_key)?,
        })
    }

    pub(super) fn partition_bound(&mut self) -> Result<PartitionBound> {
        if self.eat("default") {
            return Ok(PartitionBound::Default);
        }
        self.expect("for values")?;
        if self.eat("in") {
            return Ok(PartitionBound::List(self.tuple(|p| p.sourced(Self::expr))?));
        }
        if self.eat("from") {
            let from = self.tuple(Self::range_bound)?;
            self.expect("to")?;
            return Ok(PartitionBound::Range {
                from,
                to: self.tuple(Self::range_bound)?,
            });
        }
        self.expect("with (")?;
        let modulus_first = self.expect_choice(&[("modulus", true), ("remainder", false)])?;
        let first = self.integer()?;
        self.expect(if modulus_first {
            ", remainder"
        } else {
            ", modulus"
        })?;
        let second = self.integer()?;
        self.expect(")")?;
        let (modulus, remainder) = if modulus_first {
            (first, second)
        } else {
            (second, first)
        };
        Ok(PartitionBound::Hash { modulus, remainder })
    }

    fn range_bound(&mut self) -> Result<RangeBound> {
        let value = self.sourced(Self::expr)?;
        Ok(match &value.node.kind {
            ExprKind::Column(parts) if parts == &["minvalue"] => RangeBound::MinValue,
            ExprKind::Column(parts) if parts == &["maxvalue"] => RangeBound::MaxValue,
            _ => RangeBound::Value(value),
        })
    }
}

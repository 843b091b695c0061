//! The `Args` and `Returns` of functions, and the errors that supabase-js shows for calls that
//! PostgREST would refuse.

use emulator_engine::catalog::{
    Function, FunctionKind, Oid, Parameter, ParameterMode, Relation, RelationKind,
};
use emulator_types::Type;

use super::layout::{Member, Ts, quoted};
use super::{Generator, sorted};
use crate::schema::name_of;

const RENAME: &str = "Try renaming the parameters or the function itself in the database so \
                      function overloading can be resolved";

fn only_input(function: &Function) -> Option<&Parameter> {
    function
        .inputs()
        .next()
        .filter(|_| function.inputs().count() == 1)
}

impl Generator<'_> {
    fn relation_of(&self, ty: Type) -> Option<&Relation> {
        self.cache
            .catalog
            .type_relation(ty)
            .map(|relation| &**relation)
    }

    /// The relation whose row is the function's one, unnamed, argument.
    fn row_argument(&self, function: &Function) -> Option<&Relation> {
        self.relation_of(
            only_input(function)
                .filter(|input| input.name.is_none())?
                .ty,
        )
    }

    /// The functions of a schema that a request could reach, by name and then by signature.
    pub fn listed(&self, schema: Oid) -> Vec<&Function> {
        let takes_body =
            |input: &Parameter| matches!(input.ty, Type::JSON | Type::JSONB | Type::TEXT);
        let reachable = |function: &Function| {
            function
                .inputs()
                .all(|input| input.name.is_some() || (input.default.is_some() && takes_body(input)))
                || only_input(function).is_some_and(takes_body)
                || self.row_argument(function).is_some()
        };
        let functions = self
            .cache
            .catalog
            .functions()
            .map(|function| &**function)
            .filter(|function| {
                function.schema == schema
                    && function.kind == FunctionKind::Function
                    && !matches!(function.returns, Type::TRIGGER | Type::EVENT_TRIGGER)
                    && reachable(function)
            });
        let signed = functions.map(|function| (self.argument_list(function), function));
        let by_signature = sorted(signed, |(arguments, _)| arguments)
            .into_iter()
            .map(|(_, function)| function);
        sorted(by_signature, |function| &function.name)
    }

    fn argument_list(&self, function: &Function) -> String {
        let argument = |input| {
            format!(
                "{} {}",
                name_of(input),
                self.cache.type_name(input.ty).replace("public.", "")
            )
        };
        let arguments: Vec<_> = function
            .inputs()
            .map(|input| argument(input).trim_start().to_owned())
            .collect();
        arguments.join(", ")
    }

    pub(super) fn functions(&self, schema: Oid) -> Vec<Member> {
        let member = |overloads: &[&Function]| {
            let signatures = overloads
                .iter()
                .map(|function| self.signature(function, overloads));
            Member::new(&overloads[0].name, Ts::union(signatures.collect()))
        };
        self.listed(schema)
            .chunk_by(|a, b| a.name == b.name)
            .map(member)
            .collect()
    }

    pub(super) fn computed_fields(&self, table: &Relation) -> impl Iterator<Item = Member> {
        let takes_row = |function: &&Function| {
            self.row_argument(function)
                .is_some_and(|row| row.oid == table.oid)
        };
        let fields = self.listed(table.schema).into_iter().filter(takes_row);
        fields.map(|function| Member::new(&function.name, self.result(function).or_null()))
    }

    fn signature(&self, function: &Function, overloads: &[&Function]) -> Ts {
        let argument = |input: &Parameter| {
            Member::new(name_of(input), self.ts(input.ty)).optional(input.default.is_some())
        };
        let arguments: Vec<_> = sorted(function.inputs(), |input| name_of(input))
            .into_iter()
            .map(argument)
            .collect();
        let arguments = if arguments.is_empty() {
            "never".into()
        } else {
            Ts::Inline(arguments)
        };
        let mut returns = match self.refusal(function, overloads) {
            Some(message) => Ts::Suffixed(
                Ts::Inline(vec![Member::new("error", true)]).into(),
                format!(" & {}", quoted(&message)),
            ),
            None => self.result(function),
        };
        let relation = self.relation_of(function.returns);
        let many = function.returns_set && function.rows.is_none_or(|rows| rows > 1.0);
        if many || (function.returns_set && relation.is_none()) {
            returns = returns.array();
        }
        let mut members = vec![
            Member::new("Args", arguments),
            Member::new("Returns", returns),
        ];
        if let Some(relation) = relation {
            let source = match &function.parameters[..] {
                [only] => self.relation_of(only.ty).map(|source| source.name.as_str()),
                _ => None,
            };
            members.push(Member::new(
                "SetofOptions",
                Ts::Block(vec![
                    Member::new("from", Ts::string(source.unwrap_or("*"))),
                    Member::new("to", Ts::string(&relation.name)),
                    Member::new("isOneToOne", !many),
                    Member::new("isSetofReturn", function.returns_set),
                ]),
            ));
        }
        Ts::Inline(members)
    }

    /// One element of the result.
    fn result(&self, function: &Function) -> Ts {
        let columns = function
            .outputs()
            .filter(|output| output.mode == ParameterMode::Table);
        let columns = sorted(columns, |column| name_of(column));
        match self.relation_of(function.returns) {
            _ if !columns.is_empty() => Ts::Block(
                columns
                    .iter()
                    .map(|column| Member::new(name_of(column), self.ts(column.ty)))
                    .collect(),
            ),
            Some(table)
                if table.schema == function.schema && table.kind != RelationKind::Composite =>
            {
                Ts::Block(self.row(table))
            }
            _ => self.ts(function.returns),
        }
    }

    pub fn refusal(&self, function: &Function, overloads: &[&Function]) -> Option<String> {
        let name = self.cache.qualified(function.schema, &function.name);
        let short_name = |ty: Type| {
            let user = self
                .cache
                .catalog
                .user_type(ty)
                .map(|user| user.name.as_str());
            user.or(ty.info().map(|info| info.name))
                .unwrap_or("unknown")
        };
        let ambiguous = |list: String| {
            format!("Could not choose the best candidate function between: {list}. {RENAME}")
        };
        let singles = overloads
            .iter()
            .filter_map(|other| Some((other, only_input(other)?)));
        if function.inputs().next().is_none() {
            let (other, _) = singles
                .into_iter()
                .find(|(_, input)| input.name.is_none() && input.default.is_some())?;
            return Some(ambiguous(format!(
                "{name}(), {name}( => {})",
                short_name(other.returns)
            )));
        }
        let Some(argument) = &only_input(function)?.name else {
            let is_field = self.row_argument(function).is_some()
                && self.relation_of(function.returns).is_none();
            return is_field.then(|| {
                format!(
                    "the function {name} with parameter or with a single unnamed json/jsonb \
                     parameter, but no matches were found in the schema cache"
                )
            });
        };
        let mut rivals: Vec<_> = singles
            .filter(|(_, input)| name_of(input) == argument)
            .map(|(_, input)| input.ty)
            .collect();
        rivals.sort_by_key(|ty| ty.0);
        let list: Vec<_> = rivals
            .iter()
            .map(|ty| format!("{name}({argument} => {})", short_name(*ty)))
            .collect();
        (list.len() > 1).then(|| ambiguous(list.join(", ")))
    }
}

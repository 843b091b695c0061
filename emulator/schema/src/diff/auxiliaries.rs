//! The items of aggregates, operators, casts, collations and text search objects.

use emulator_engine::catalog::{
    Aggregate, Auxiliary, AuxiliaryKind, Function, Oid, Operator, Support, Use,
};
use emulator_syntax::quote_literal;
use emulator_types::{Result, TOKEN_TYPES, Type, Value};

use super::item::{Item, Key, Rank};
use super::names::{auxiliary_of, routine_of, type_of};
use super::objects::Describer;

impl Describer {
    /// Of an object that another needs, unless an extension brings it.
    pub fn object_key(&self, oid: Oid) -> Option<Key> {
        let auxiliary = self.catalog.get::<Auxiliary>(oid);
        auxiliary
            .map(|it| auxiliary_of(&self.catalog, it))
            .or_else(|| self.function_key(oid))
    }

    fn support(&self, function: &Support) -> Result<String> {
        let function = function.get(&self.catalog)?;
        Ok(self.catalog.qualified(function.schema, &function.name))
    }

    /// The name of an operator or a dictionary, built in or not.
    fn named(&self, ty: Type, oid: Oid) -> String {
        let printed = emulator_types::print(&Value::Reg(ty, oid), &self.session);
        match ty {
            Type::REGOPERATOR => format!(
                "operator({})",
                printed.split('(').next().unwrap_or_default()
            ),
            _ => printed,
        }
    }

    pub fn aggregate(&mut self, function: &Function, aggregate: &Aggregate) -> Result<()> {
        let mut attributes = Vec::new();
        for (mode, m) in aggregate.modes().zip(["", "m"]) {
            attributes.push(format!(
                "{m}stype = {}",
                type_of(&self.catalog, mode.state, -1)
            ));
            let functions = [
                ("sfunc", Some(&mode.transition)),
                ("invfunc", mode.inverse.as_ref()),
                ("finalfunc", mode.finish.as_ref()),
            ];
            for (name, function) in functions {
                attributes.extend(
                    function
                        .map(|it| self.support(it))
                        .transpose()?
                        .map(|it| format!("{m}{name} = {it}")),
                );
            }
            attributes.extend(
                mode.initial
                    .as_ref()
                    .map(|it| format!("{m}initcond = {}", quote_literal(it))),
            );
            attributes.extend(mode.has_extra.then(|| format!("{m}finalfunc_extra")));
            attributes.extend((mode.space != 0).then(|| format!("{m}sspace = {}", mode.space)));
            let modify = if mode.modify == 's' {
                "shareable"
            } else {
                "read_write"
            };
            attributes
                .extend((mode.modify != 'r').then(|| format!("{m}finalfunc_modify = {modify}")));
        }
        attributes.extend(
            aggregate
                .combine
                .as_ref()
                .map(|it| self.support(it))
                .transpose()?
                .map(|it| format!("combinefunc = {it}")),
        );
        let sort = Some(aggregate.sort_operator).filter(|it| *it != 0);
        attributes.extend(sort.map(|it| format!("sortop = {}", self.named(Type::REGOPERATOR, it))));
        let parallel = if function.parallel == 's' {
            "safe"
        } else {
            "restricted"
        };
        attributes.extend((function.parallel != 'u').then(|| format!("parallel = {parallel}")));

        let arguments =
            Some(self.printed("function_arguments", function.oid)?).filter(|it| !it.is_empty());
        let name = self.catalog.qualified(function.schema, &function.name);
        let types = function
            .input_types()
            .into_iter()
            .chain(aggregate.modes().map(|it| it.state));
        let needs = types
            .filter_map(|ty| self.type_key(ty))
            .chain(aggregate.needs().filter_map(|it| self.object_key(it)));
        let key = routine_of(&self.catalog, function);
        let item = Item {
            create: format!(
                "create aggregate {name}({}) ({})",
                arguments.as_deref().unwrap_or("*"),
                attributes.join(", ")
            ),
            drop: format!("drop {key}"),
            needs: needs.collect(),
            ..self.item(key, Rank::Function, function.schema)
        };
        self.items.push(item);
        Ok(())
    }

    pub fn auxiliary(&mut self, it: &Auxiliary) -> Result<()> {
        let (key, catalog) = (auxiliary_of(&self.catalog, it), &self.catalog);
        let create = match &it.kind {
            AuxiliaryKind::Operator(operator) if operator.function.is_none() => return Ok(()),
            AuxiliaryKind::Operator(operator) => {
                let name = catalog.auxiliary_name(&Default::default(), it);
                format!(
                    "create operator {name} ({})",
                    self.operator_attributes(operator)?.join(", ")
                )
            }
            AuxiliaryKind::Cast(cast) => {
                let function = cast
                    .function
                    .as_ref()
                    .map(|it| it.get(catalog))
                    .transpose()?;
                let context = match cast.context {
                    'i' => " as implicit",
                    'a' => " as assignment",
                    _ => "",
                };
                format!(
                    "create {key} with {}{context}",
                    function.map_or("inout".into(), |it| routine_of(catalog, it))
                )
            }
            AuxiliaryKind::Collation(rules) => {
                let provider = match rules.provider {
                    'i' => "icu",
                    'b' => "builtin",
                    _ => "libc",
                };
                format!(
                    "create {key} (provider = {provider}, locale = {}, deterministic = {})",
                    quote_literal(&rules.locale),
                    rules.is_deterministic
                )
            }
            AuxiliaryKind::Configuration(mapping) => {
                let mut create = format!("create {key} (parser = pg_catalog.\"default\")");
                for (token, dictionaries) in mapping {
                    let names: Vec<_> = dictionaries
                        .iter()
                        .map(|it| self.named(Type::REGDICTIONARY, *it))
                        .collect();
                    let token = TOKEN_TYPES[usize::from(*token) - 1].0;
                    create += &format!(
                        ";\nalter {key} add mapping for {token} with {}",
                        names.join(", ")
                    );
                }
                create
            }
            AuxiliaryKind::Dictionary(dictionary) => {
                let home = catalog
                    .builtin_schema((dictionary.template == "unaccent").then_some("unaccent"));
                let template = format!(
                    "template = {}",
                    catalog.qualified(home.unwrap_or_default(), &dictionary.template)
                );
                format!(
                    "create {key} ({})",
                    [vec![template], dictionary.list()].concat().join(", ")
                )
            }
        };
        let needs = it.needs(catalog).into_iter().filter_map(|used| match used {
            Use::Type(oid) => self.type_key(Type(oid)),
            Use::Object(oid) => self.object_key(oid),
            _ => None,
        });
        let mut item = Item {
            create,
            drop: format!("drop {key}"),
            needs: needs.collect(),
            ..self.item(key, Rank::Type, it.schema)
        };
        item.schema.take_if(|name| name.is_empty());
        self.items.push(item);
        Ok(())
    }

    fn operator_attributes(&self, operator: &Operator) -> Result<Vec<String>> {
        let operands = operator
            .operands
            .iter()
            .rev()
            .zip(["rightarg", "leftarg"])
            .rev();
        let mut all: Vec<_> = operands
            .map(|(ty, name)| format!("{name} = {}", type_of(&self.catalog, *ty, -1)))
            .collect();
        for (name, function) in [
            ("function", &operator.function),
            ("restrict", &operator.restrict),
            ("join", &operator.join),
        ] {
            all.extend(
                function
                    .as_ref()
                    .map(|it| self.support(it))
                    .transpose()?
                    .map(|it| format!("{name} = {it}")),
            );
        }
        let links = [
            ("commutator", operator.commutator),
            ("negator", operator.negator),
        ]
        .into_iter()
        .filter(|it| it.1 != 0);
        all.extend(
            links.map(|(name, oid)| format!("{name} = {}", self.named(Type::REGOPERATOR, oid))),
        );
        all.extend(operator.hashes.then(|| "hashes".into()));
        all.extend(operator.merges.then(|| "merges".into()));
        Ok(all)
    }
}

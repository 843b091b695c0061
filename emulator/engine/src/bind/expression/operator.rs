//! Operators: comparisons, which need only a common type, and the rest, which are built-ins.

use emulator_syntax::ast;
use emulator_types::{Category, Error, Result, Type, bail, error};

use super::overload::{Arguments, Mismatch};
use crate::bind::{Binder, Purpose};
use crate::plan::{Comparison, Expr, Op};

/// Whether values of two types compare as they are, both being signed integers or identifiers.
fn are_alike(left: Type, right: Type) -> bool {
    let is_integer = |ty| matches!(ty, Type::INT2 | Type::INT4 | Type::INT8 | Type::XID);
    let is_identifier = |ty: Type| ty == Type::OID || ty.is_reg();
    (is_integer(left) && is_integer(right)) || (is_identifier(left) && is_identifier(right))
}

impl Binder<'_> {
    /// A prefix operator with one operand, or an infix one with two.
    pub fn operator(&mut self, symbol: &str, mut args: Vec<Expr>) -> Result<Expr> {
        if let Some(declared) = self.declared_operator(symbol, &args)? {
            return self.apply_operator(symbol, declared, args);
        }
        let is_qualified = symbol.contains('.');
        let symbol = symbol.rsplit('.').next().unwrap_or(symbol);
        // Points have `<>`, but no `=` to derive it from.
        // The other shapes compare by area or length.
        let is_built_in = args.iter().any(|arg| match self.catalog.base_of(arg.ty) {
            Type::POINT => symbol == "<>",
            ty => self.catalog.category_of(ty) == Category::Geometric,
        });
        if let Some(comparison) =
            Comparison::from_symbol(symbol).filter(|_| args.len() == 2 && !is_built_in)
        {
            let right = args.remove(1);
            return match is_qualified {
                true => self.compare_as_built_in(comparison, args.remove(0), right),
                false => self.compare(comparison, args.remove(0), right),
            };
        }
        let found = self.installed_built_ins(symbol);
        let mut written = Arguments {
            types: args.iter().map(|it| it.ty).collect(),
            names: Vec::new(),
            variadic: false,
        };
        let given = written.types.clone();
        // A literal beside a typed operand is first taken to have that type.
        if let [Type::UNKNOWN, known] | [known, Type::UNKNOWN] = given[..] {
            let assumed = [self.catalog.base_of(known); 2];
            let is_exact = |callee: &_| matches!(callee, crate::plan::Callee::Builtin(it) if it.args == assumed);
            if found.iter().any(|(_, callee)| is_exact(callee)) {
                written.types = assumed.to_vec();
            }
        }
        match self.choose(found, &written) {
            Ok(candidate) => self.apply(candidate, args, false, Default::default()),
            Err(mismatch) => Err(self.no_operator(symbol, &given, mismatch)),
        }
    }

    pub fn no_operator(&self, symbol: &str, types: &[Type], mismatch: Mismatch) -> Error {
        let mut words: Vec<String> = types.iter().map(|ty| self.type_name(*ty)).collect();
        words.insert(words.len() - 1, symbol.to_owned());
        let operation = words.join(" ");
        if mismatch == Mismatch::Ambiguous {
            return error!(AMBIGUOUS_FUNCTION, "operator is not unique: {operation}").with_hint(
                "Could not choose a best candidate operator. You might need to add explicit type casts.",
            );
        }
        if types.iter().any(|ty| crate::extensions::is_inert_type(*ty)) {
            return Error::unsupported(format!("operator {operation}"));
        }
        error!(UNDEFINED_FUNCTION, "operator does not exist: {operation}").with_hint(match types {
            [_] => "No operator matches the given name and argument type. You might need to add an explicit type cast.",
            _ => "No operator matches the given name and argument types. You might need to add explicit type casts.",
        })
    }

    /// The types that the two sides of a comparison become.
    fn comparison_types(&self, left: Type, right: Type) -> Option<(Type, Type)> {
        let base = |ty| match self.catalog.base_of(ty) {
            Type::VARCHAR => Type::TEXT,
            Type::CIDR => Type::INET,
            base => base,
        };
        let has = |ty| base(left) == ty || base(right) == ty;
        let is_varchar = |ty| self.catalog.base_of(ty) == Type::VARCHAR;
        let category = |ty| self.catalog.category_of(ty);
        let is_string = |ty| ty == Type::CHAR || category(ty) == Category::String;
        let common = match (base(left), base(right)) {
            (Type::UNKNOWN, Type::UNKNOWN) => Type::TEXT,
            // Rows and names of objects have no comparison of their own.
            (Type::UNKNOWN, known) | (known, Type::UNKNOWN) if known.is_reg() => Type::OID,
            (Type::UNKNOWN, known) | (known, Type::UNKNOWN) if self.catalog.is_row_type(known) => {
                Type::RECORD
            }
            (Type::UNKNOWN, known) | (known, Type::UNKNOWN) => known,
            (left, right) if left == right => left,
            (left, right) if are_alike(left, right) => return Some((left, right)),
            (left, right) if self.catalog.is_row_type(left) && self.catalog.is_row_type(right) => {
                return Some((left, right));
            }
            _ if has(Type::BPCHAR) && (is_varchar(left) || is_varchar(right)) => Type::BPCHAR,
            (left, right) if is_string(left) && is_string(right) => Type::TEXT,
            (left, _) if category(left) == Category::Array => return None,
            _ if has(Type::FLOAT4) => Type::FLOAT8,
            (left, right) if self.converts(left, right) && !left.is_preferred() => right,
            (left, right) if self.converts(right, left) => left,
            (_, right) => right,
        };
        let is_allowed = |ty| ty == Type::UNKNOWN || self.converts(ty, common);
        (common.has_equality() && is_allowed(left) && is_allowed(right)).then_some((common, common))
    }

    /// Whole rows compare only if their fields have the same types. Postgres finds a difference
    /// when a comparison reaches that field, so a view or a function that has one can be made.
    fn require_similar_rows(&self, symbol: &str, left: &Expr, right: &Expr) -> Result<()> {
        let (Purpose::Run, Some(left), Some(right)) =
            (self.purpose, self.shape(left), self.shape(right))
        else {
            return Ok(());
        };
        let pairs = left.types.iter().zip(&right.types);
        if let Some((number, (a, b))) = (1..).zip(pairs).find(|(_, (a, b))| a != b) {
            let (a, b) = (self.type_name(*a), self.type_name(*b));
            bail!(
                DATATYPE_MISMATCH,
                "cannot compare dissimilar column types {a} and {b} at record column {number}"
            );
        }
        if let Some(ty) = left
            .types
            .iter()
            .find(|ty| self.catalog.category_of(**ty) == Category::Geometric)
        {
            let kind = if matches!(symbol, "=" | "<>") {
                "an equality operator"
            } else {
                "a comparison function"
            };
            bail!(
                UNDEFINED_FUNCTION,
                "could not identify {kind} for type {}",
                self.type_name(*ty)
            );
        }
        if left.types.len() != right.types.len() {
            bail!(
                DATATYPE_MISMATCH,
                "cannot compare record types with different numbers of columns"
            );
        }
        Ok(())
    }

    /// Both operands of a comparison, converted.
    pub fn comparable(&mut self, symbol: &str, left: Expr, right: Expr) -> Result<Vec<Expr>> {
        let args = [left, right];
        if self.declared_operator(symbol, &args)?.is_some() {
            return Err(Error::unsupported(format!(
                "the user-defined operator {symbol} in this place"
            )));
        }
        let [left, right] = args;
        self.converted_sides(symbol, left, right)
    }

    fn converted_sides(&mut self, symbol: &str, left: Expr, right: Expr) -> Result<Vec<Expr>> {
        // Each of these converts to the other.
        if let (Type::MACADDR, Type::MACADDR8) | (Type::MACADDR8, Type::MACADDR) =
            (left.ty, right.ty)
        {
            return Err(self.no_operator(symbol, &[left.ty, right.ty], Mismatch::Ambiguous));
        }
        self.require_similar_rows(symbol, &left, &right)?;
        let Some((left_type, right_type)) = self.comparison_types(left.ty, right.ty) else {
            return Err(self.no_operator(symbol, &[left.ty, right.ty], Mismatch::None));
        };
        Ok(vec![
            self.implicit(left, left_type)?,
            self.implicit(right, right_type)?,
        ])
    }

    pub fn compare(&mut self, comparison: Comparison, left: Expr, right: Expr) -> Result<Expr> {
        let args = [left, right];
        if let Some(declared) = self.declared_operator(comparison.symbol(), &args)? {
            return self.apply_operator(comparison.symbol(), declared, args.into());
        }
        let [left, right] = args;
        self.compare_as_built_in(comparison, left, right)
    }

    fn compare_as_built_in(
        &mut self,
        comparison: Comparison,
        left: Expr,
        right: Expr,
    ) -> Result<Expr> {
        if is_constructor(&left) && (is_constructor(&right) || is_row_subquery(&right)) {
            let pairs = self.field_pairs(left, right)?;
            return self.compare_rows(comparison, pairs);
        }
        let types = [left.ty, right.ty];
        let args = self.converted_sides(comparison.symbol(), left, right)?;
        // An hstore sorts, but under operators of other names. Transaction ids wrap around.
        if matches!(args[0].ty, Type::HSTORE | Type::XID | Type::CID)
            && !matches!(comparison, Comparison::Equal | Comparison::NotEqual)
        {
            return Err(self.no_operator(comparison.symbol(), &types, Mismatch::None));
        }
        Ok(Expr::predicate(Op::Compare(comparison), args))
    }

    pub fn field_pairs(&mut self, left: Expr, right: Expr) -> Result<Vec<(Expr, Expr)>> {
        let fields = |row: Expr| -> Result<Vec<Expr>> {
            Ok(match row.op {
                Op::Row(_) => row.args,
                _ => self
                    .all_fields(row)?
                    .into_iter()
                    .map(|field| field.expr)
                    .collect(),
            })
        };
        let [left, right] = [left, right].map(fields);
        let (left, right) = (left?, right?);
        if left.len() != right.len() {
            bail!(SYNTAX_ERROR, "unequal number of entries in row expressions");
        }
        Ok(left.into_iter().zip(right).collect())
    }

    /// Compares field by field, so that a null makes the result unknown only where it matters.
    pub fn compare_rows(
        &mut self,
        comparison: Comparison,
        pairs: Vec<(Expr, Expr)>,
    ) -> Result<Expr> {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, NotEqual};
        if matches!(comparison, Equal | NotEqual) && !pairs.is_empty() {
            let each = pairs
                .into_iter()
                .map(|(left, right)| self.compare(comparison, left, right));
            let each = each.collect::<Result<_>>()?;
            return Ok(Expr::junction(
                if comparison == Equal { Op::And } else { Op::Or },
                each,
            ));
        }
        let strict = if matches!(comparison, Greater | GreaterOrEqual) {
            Greater
        } else {
            Less
        };
        let mut rest: Option<Expr> = None;
        for (mut left, mut right) in pairs.into_iter().rev() {
            allow_copies(&mut left, 2)?;
            allow_copies(&mut right, 2)?;
            rest = Some(match rest {
                None => self.compare(comparison, left, right)?,
                Some(rest) => {
                    let equal = self.compare(Equal, left.clone(), right.clone())?;
                    Expr::predicate(
                        Op::Case,
                        vec![equal, rest, self.compare(strict, left, right)?],
                    )
                }
            });
        }
        rest.ok_or_else(|| error!(FEATURE_NOT_SUPPORTED, "cannot compare rows of zero length"))
    }

    pub fn is_distinct(&mut self, left: Expr, right: Expr) -> Result<Expr> {
        if is_constructor(&left) && is_constructor(&right) {
            let pairs = self.field_pairs(left, right)?.into_iter();
            let each = pairs.map(|(left, right)| self.is_distinct(left, right));
            return Ok(Expr::junction(Op::Or, each.collect::<Result<_>>()?));
        }
        let is_null = |side: &Expr| {
            side.ty == Type::UNKNOWN && side.as_constant().is_some_and(|it| it.is_null())
        };
        if is_null(&left) || is_null(&right) {
            return Ok(Expr::predicate(Op::IsDistinct, vec![left, right]));
        }
        Ok(Expr::predicate(
            Op::IsDistinct,
            self.comparable("=", left, right)?,
        ))
    }

    pub fn between(
        &mut self,
        operand: &Expr,
        low: Expr,
        high: Expr,
        negated: bool,
    ) -> Result<Expr> {
        use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
        let (from, to, op) = if negated {
            (Less, Greater, Op::Or)
        } else {
            (GreaterOrEqual, LessOrEqual, Op::And)
        };
        let ends = vec![
            self.compare(from, operand.clone(), low)?,
            self.compare(to, operand.clone(), high)?,
        ];
        Ok(Expr::predicate(op, ends))
    }

    /// As in Postgres, an item that reads a column of this query is compared apart from the rest.
    pub fn in_list(&mut self, mut left: Expr, list: &[ast::Expr], negated: bool) -> Result<Expr> {
        /// Each nests the tests before it.
        const MOST_APART: usize = 50;
        let (items, here) = (self.exprs(list)?, self.scope.levels.len().checked_sub(1));
        let is_apart =
            |it: &Expr| it.is_correlated() && self.level_read(std::slice::from_ref(it)) == here;
        let (apart, together): (Vec<_>, Vec<_>) =
            (0..items.len()).partition(|at| is_apart(&items[*at]));
        if !(1..=MOST_APART).contains(&apart.len()) {
            return self.among(left, items, negated);
        }
        allow_copies(&mut left, items.len())?;
        let groups = match together.len() {
            ..2 => Vec::from_iter((0..items.len()).map(|at| vec![at])),
            _ => Vec::from_iter(
                [together]
                    .into_iter()
                    .chain(apart.into_iter().map(|at| vec![at])),
            ),
        };
        let mut tests = Vec::new();
        for group in groups {
            let group = Vec::from_iter(group.into_iter().map(|at| items[at].clone()));
            // A negation that stands after its operand is printed as `<> ALL`.
            let position = group[0].position;
            tests.push(Expr {
                position,
                ..self.among(left.clone(), group, negated)?
            });
            tests = vec![Expr::junction(
                if negated { Op::And } else { Op::Or },
                tests,
            )];
        }
        Ok(tests.remove(0))
    }

    fn among(&mut self, mut left: Expr, items: Vec<Expr>, negated: bool) -> Result<Expr> {
        let comparison = if negated {
            Comparison::NotEqual
        } else {
            Comparison::Equal
        };
        let common = self
            .common_type("IN", [&left].into_iter().chain(&items))
            .ok();
        let element = common.map(|ty| self.catalog.base_of(ty)).filter(|ty| {
            let is_scalar = *ty != Type::RECORD && self.catalog.element_of(*ty).is_none();
            is_scalar && items.len() > 1 && items.iter().all(|item| self.converts(item.ty, *ty))
        });
        let Some(element) = element else {
            allow_copies(&mut left, items.len())?;
            let each = items
                .into_iter()
                .map(|item| self.compare(comparison, left.clone(), item));
            return Ok(Expr::junction(
                if negated { Op::And } else { Op::Or },
                each.collect::<Result<_>>()?,
            ));
        };
        let items = items
            .into_iter()
            .map(|item| self.implicit(item, element))
            .collect::<Result<_>>()?;
        let array = Expr::new(
            Op::Array {
                element,
                nested: false,
            },
            items,
            self.array_type(element)?,
        );
        self.quantified_array(left, comparison.symbol(), negated, array)
    }

    pub fn quantified_array(
        &mut self,
        left: Expr,
        symbol: &str,
        all: bool,
        array: Expr,
    ) -> Result<Expr> {
        let element = match self.catalog.element_of(array.ty) {
            Some(element) => element,
            None if array.ty == Type::UNKNOWN => Type::UNKNOWN,
            None => bail!(
                WRONG_OBJECT_TYPE,
                "op ANY/ALL (array) requires array on right side"
            ),
        };
        let mut each = Expr::new(Op::Operand(0), Vec::new(), element);
        each.set_collation(array.collation);
        let mut test = self.test_operator(symbol, left, each)?;
        let wanted = test.args[1].ty;
        let array = self.implicit(array, self.array_type(wanted)?)?;
        test.args[1] = test.args[1].like(Op::Operand(0), Vec::new());
        Ok(quantify(test, array, all))
    }

    /// An operator that must give a boolean.
    pub fn test_operator(&mut self, symbol: &str, left: Expr, right: Expr) -> Result<Expr> {
        let test = self.operator(symbol, vec![left, right])?;
        if test.ty != Type::BOOL || test.args.len() != 2 {
            bail!(
                WRONG_OBJECT_TYPE,
                "op ANY/ALL (array) requires operator to yield boolean"
            );
        }
        Ok(test)
    }
}

/// Applies `test`, whose right operand is operand 0, to each element of `array`.
pub fn quantify(mut test: Expr, array: Expr, all: bool) -> Expr {
    let placeholder = test.args[0].like(Op::Operand(1), Vec::new());
    let left = std::mem::replace(&mut test.args[0], placeholder);
    match (&test.op, all) {
        (Op::Compare(Comparison::Equal), false) | (Op::Compare(Comparison::NotEqual), true) => {
            Expr::predicate(Op::Member { rows: false }, vec![left, array]).negated(all)
        }
        _ => Expr::predicate(Op::Quantified { all }, vec![left, array, test]),
    }
}

/// Fails if repeating an operand this often would make the expression too large. Forms that repeat
/// theirs, such as BETWEEN, double in size at each level when they are nested.
pub fn allow_copies(operand: &mut Expr, copies: usize) -> Result<()> {
    const MOST_PARTS: usize = 200_000;
    fn parts(expr: &mut Expr) -> usize {
        let mut count = 1 + expr.args.iter_mut().map(parts).sum::<usize>();
        if let Op::Subquery(subquery) = &mut expr.op {
            count += parts(&mut subquery.output);
            subquery
                .plan
                .for_each_node(&mut |node| node.for_each_expr(&mut |expr| count += parts(expr)));
        }
        count
    }
    if (parts(operand) - 1).saturating_mul(copies) > MOST_PARTS {
        bail!(
            STATEMENT_TOO_COMPLEX,
            "an expression repeats its operands too many times"
        );
    }
    Ok(())
}

/// Whether it was written as `(a, b)` or `ROW(a, b)`.
pub fn is_constructor(expr: &Expr) -> bool {
    matches!(expr.op, Op::Row(_)) && expr.ty == Type::RECORD
}

fn is_row_subquery(expr: &Expr) -> bool {
    matches!(&expr.op, Op::Subquery(subquery) if is_constructor(&subquery.output))
}

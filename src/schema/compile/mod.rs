//! Compiles a schema to a program, giving a position to each subschema that it reaches. All
//! references are resolved here, including dynamic ones.

mod rules;

use std::ptr;
use std::sync::Arc;

use serde_json::Value;

use super::keywords::{self, KeywordForm};
use super::link::{self, LinkError};
use super::program::{Applicator, FALSE, Id, NATIVE_VALUES, Regex, Subschema, TRUE, Types};
use super::resolver::{RECURSIVE_ANCHOR, Resolver, SchemaPlace};
use super::{CompiledSchema, Formats, MAX_NESTING, MAX_SUBSCHEMAS, Refs};
use crate::hashed;

type SchemaResult<T> = Result<T, String>;

#[inline(never)]
pub fn compile(schema: &Value, refs: &Refs, formats: Formats) -> SchemaResult<CompiledSchema> {
    let resolver = Resolver::new(schema, refs)?;
    let root = resolver.root();
    if let Some((part, demand)) = keywords::first_misfit(schema, root.draft) {
        return Err(format!("{}: {demand}", resolver.locate(root, part)));
    }
    let (regexes, looping, targets, shared, queue) = Default::default();
    let mut compiler =
        Compiler { resolver, refs, formats, regexes, objects: 0, looping, targets, shared, queue };
    loop {
        let (mut program, id) = compiler.program(root)?;
        let place_of = |id: Id| compiler.queue[id - FIRST_ID].place;
        match link::link(&mut program) {
            Ok(()) => {
                let mark_kinds = program[id].leads_to;
                // The evaluation gives up on a value that needs repair, and so may not meet its
                // undeclared members.
                let repairable = program.iter().filter(|part| part.repair.is_some());
                let always = repairable.fold(NATIVE_VALUES, |kinds, part| kinds | part.leads_to);
                return Ok(CompiledSchema {
                    program: program.into(),
                    root: id,
                    objects: compiler.objects,
                    regexes: compiler.regexes.len(),
                    mark_kinds: [mark_kinds & always, mark_kinds],
                    version_field: None,
                });
            }
            Err(LinkError::Loops(ids)) => {
                compiler.looping.extend(ids.iter().map(|&id| ptr::from_ref(place_of(id).value)));
            }
            Err(LinkError::TooDeep(id)) => {
                return Err(format!(
                    "{}: more than {MAX_NESTING} subschemas apply to one value, each inside the last",
                    compiler.resolver.locate(place_of(id), place_of(id).value)
                ));
            }
        }
    }
}

/// The position of the first subschema that is neither `true` nor `false`.
const FIRST_ID: Id = 2;

struct Compiler<'a> {
    resolver: Resolver<'a>,
    refs: &'a Refs<'a>,
    formats: Formats,
    regexes: hashed::Map<&'a str, Arc<Regex>>,
    /// How many subschemas have rules for objects.
    objects: usize,
    /// Subschemas that were found to apply themselves to the same value again.
    looping: Vec<*const Value>,
    /// The compiled targets of references. The key holds the target's address, its dynamic anchors
    /// and the loops already entered. A target is compiled once for each such context, because the
    /// context can change its meaning.
    targets: hashed::Map<Vec<*const Value>, Id>,
    /// The targets that more than one reference names.
    shared: Vec<Id>,
    /// Every subschema that has been given a position. Compiling works through this queue instead
    /// of recursing, so a long chain of references cannot overflow the stack.
    queue: Vec<Site<'a>>,
}

/// A subschema, with the context from the path by which it was reached.
#[derive(Clone)]
struct Site<'a> {
    place: SchemaPlace<'a>,
    /// For each name, the dynamic anchor in the outermost resource that has one.
    dynamic_anchors: Vec<(&'a str, SchemaPlace<'a>)>,
    /// The looping subschemas that are already being applied to this value.
    entered: Vec<*const Value>,
}

/// Whether a subschema applies to the same value as its parent, or to a member or an item of that
/// value.
#[derive(Clone, Copy, PartialEq)]
enum Applies {
    InPlace,
    Inside,
}

impl<'a> Compiler<'a> {
    fn program(&mut self, root: SchemaPlace<'a>) -> SchemaResult<(Vec<Subschema>, Id)> {
        self.queue.clear();
        self.targets.clear();
        self.objects = 0;
        let start = Site { place: root, dynamic_anchors: Vec::new(), entered: Vec::new() };
        let id = self.target(&start, root)?;
        let nothing = Subschema { types: Types::NONE, ..Subschema::default() };
        let mut program = vec![Subschema::default(), nothing];
        while let Some(site) = self.queue.get(program.len() - FIRST_ID).cloned() {
            program.push(self.subschema(&site)?);
        }
        self.shared.drain(..).for_each(|id| program[id].is_shared = true);
        Ok((program, id))
    }

    /// Returns the site of `place`. If the subschema amounts to `true` or `false`, returns that
    /// schema's position as the `Err`.
    fn enter(
        &self,
        from: &Site<'a>,
        place: SchemaPlace<'a>,
        applies: Applies,
    ) -> Result<Site<'a>, Id> {
        if let Value::Bool(passes) = place.value {
            return Err(if *passes { TRUE } else { FALSE });
        }
        let mut site = Site { place, ..from.clone() };
        for &(name, anchor) in self.resolver.dynamic_anchors(place) {
            if site.dynamic_anchors.iter().all(|(outer, _)| *outer != name) {
                site.dynamic_anchors.push((name, anchor));
            }
        }
        if applies == Applies::Inside {
            site.entered.clear();
        }
        let address = ptr::from_ref(place.value);
        // Applying a subschema to the same value a second time can find no new violation, so the
        // repeat counts as `true`.
        if site.entered.contains(&address) {
            return Err(TRUE);
        }
        site.entered.extend(self.looping.contains(&address).then_some(address));
        Ok(site)
    }

    fn enqueue(&mut self, site: Site<'a>) -> SchemaResult<Id> {
        self.expect(&site, site.place.value, KeywordForm::Schema, Value::as_object)?;
        if self.queue.len() == MAX_SUBSCHEMAS {
            return Err(format!("the schema has more than {MAX_SUBSCHEMAS} subschemas"));
        }
        self.queue.push(site);
        Ok(FIRST_ID + self.queue.len() - 1)
    }

    #[inline(never)]
    fn part(&mut self, site: &Site<'a>, value: &'a Value, applies: Applies) -> SchemaResult<Id> {
        let entered = self.enter(site, self.resolver.child(site.place, value), applies);
        entered.map_or_else(Ok, |site| self.enqueue(site))
    }

    fn parts(
        &mut self,
        site: &Site<'a>,
        list: &'a Value,
        applies: Applies,
    ) -> SchemaResult<Vec<Id>> {
        let list = self.expect(site, list, KeywordForm::Schemas, Value::as_array)?;
        list.iter().map(|value| self.part(site, value, applies)).collect()
    }

    fn part_at(
        &mut self,
        site: &Site<'a>,
        keyword: &str,
        how: Applies,
    ) -> SchemaResult<Option<Id>> {
        site.applicator(keyword).map(|value| self.part(site, value, how)).transpose()
    }

    fn target(&mut self, from: &Site<'a>, place: SchemaPlace<'a>) -> SchemaResult<Id> {
        self.refs.reach(place.value, place.draft);
        let site = match self.enter(from, place, Applies::InPlace) {
            Ok(site) => site,
            Err(boolean) => return Ok(boolean),
        };
        let anchors = site.dynamic_anchors.iter().map(|(_, anchor)| ptr::from_ref(anchor.value));
        let mut identity = vec![ptr::from_ref(place.value)];
        identity.extend(anchors.chain([ptr::null()]).chain(site.entered.iter().copied()));
        if let Some(&known) = self.targets.get(&identity) {
            self.shared.push(known);
            return Ok(known);
        }
        let id = self.enqueue(site)?;
        self.targets.insert(identity, id);
        Ok(id)
    }

    /// Reads a keyword's value, or reports that it has the wrong form. `first_misfit` has checked
    /// only the schema itself, and not the documents that it refers to.
    fn expect<T>(
        &self,
        site: &Site,
        value: &'a Value,
        form: KeywordForm,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> SchemaResult<T> {
        read(value).ok_or_else(|| self.mistake(site, value, form.demand()))
    }

    #[cold]
    fn mistake(&self, site: &Site, part: &Value, what: &str) -> String {
        format!("{}: {what}", self.resolver.locate(site.place, part))
    }

    fn reference(&mut self, site: &Site<'a>, keyword: &str) -> SchemaResult<Option<Applicator>> {
        let Some(value) = site.get(keyword, true) else { return Ok(None) };
        let reference = self.expect(site, value, KeywordForm::Text, Value::as_str)?;
        let named = self.resolver.resolve(site.place, reference);
        let named =
            named.map_err(|what| self.mistake(site, value, &format!("{keyword} {what}")))?;
        // A dynamic reference resolves to the outermost anchor only if its static target is itself
        // a dynamic anchor.
        let anchor = match keyword {
            "$recursiveRef" if named.value["$recursiveAnchor"] == true => Some(RECURSIVE_ANCHOR),
            "$dynamicRef" => reference
                .split_once('#')
                .map(|(_, name)| name)
                .filter(|name| named.value["$dynamicAnchor"] == *name),
            _ => None,
        };
        let outermost = site.dynamic_anchors.iter().find(|(name, _)| Some(*name) == anchor);
        let id = self.target(site, outermost.map_or(named, |(_, place)| *place))?;
        Ok(Some(Applicator::Also(id)))
    }
}

//! Gives each subschema that a schema reaches its position in a program. All references are
//! resolved here, dynamic ones too.

mod rules;

use std::ptr;
use std::sync::Arc;

use serde_json::Value;

use super::keywords::{self, Form};
use super::link::{self, Obstacle};
use super::program::{Applicator, FALSE, Id, NATIVE_VALUES, Regex, Subschema, TRUE, Types};
use super::resolver::{Place, RECURSIVE_ANCHOR, Resolver};
use super::{Formats, MAX_NESTING, MAX_SUBSCHEMAS, Refs, Schema};
use crate::hashed;

type Compiled<T> = Result<T, String>;

#[inline(never)]
pub fn compile(schema: &Value, refs: &Refs, formats: Formats) -> Compiled<Schema> {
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
        let place_of = |id: Id| compiler.queue[id - FIRST].place;
        match link::link(&mut program) {
            Ok(()) => {
                let findings = program[id].leads_to;
                return Ok(Schema {
                    program: program.into(),
                    root: id,
                    objects: compiler.objects,
                    regexes: compiler.regexes.len(),
                    findings: [findings & NATIVE_VALUES, findings],
                    version_field: None,
                });
            }
            Err(Obstacle::Loops(ids)) => {
                compiler.looping.extend(ids.iter().map(|&id| ptr::from_ref(place_of(id).value)));
            }
            Err(Obstacle::TooDeep(id)) => {
                return Err(format!(
                    "{}: more than {MAX_NESTING} subschemas apply to one value, each inside the last",
                    compiler.resolver.locate(place_of(id), place_of(id).value)
                ));
            }
        }
    }
}

/// The position of the first subschema that is neither `true` nor `false`.
const FIRST: Id = 2;

struct Compiler<'a> {
    resolver: Resolver<'a>,
    refs: &'a Refs<'a>,
    formats: Formats,
    regexes: hashed::Map<&'a str, Arc<Regex>>,
    /// How many subschemas have rules for objects.
    objects: usize,
    /// Subschemas that were found to apply themselves to the same value again.
    looping: Vec<*const Value>,
    /// A reference's target is compiled once for each way of getting there that changes its meaning.
    targets: hashed::Map<Vec<*const Value>, Id>,
    /// The targets that have been named again.
    shared: Vec<Id>,
    /// Every subschema that has been given a position. It is a queue so that a chain of references,
    /// however long, takes no stack.
    queue: Vec<Site<'a>>,
}

/// A subschema, and what matters of the way there.
#[derive(Clone)]
struct Site<'a> {
    place: Place<'a>,
    /// For each name, the dynamic anchor in the outermost resource that has one.
    dynamic_anchors: Vec<(&'a str, Place<'a>)>,
    /// The looping subschemas that are already being applied to this value.
    entered: Vec<*const Value>,
}

/// Whether a subschema is for the value that its parent is for, or for one inside it.
#[derive(Clone, Copy, PartialEq)]
enum Applies {
    InPlace,
    Inside,
}

impl<'a> Compiler<'a> {
    fn program(&mut self, root: Place<'a>) -> Compiled<(Vec<Subschema>, Id)> {
        self.queue.clear();
        self.targets.clear();
        self.objects = 0;
        let start = Site { place: root, dynamic_anchors: Vec::new(), entered: Vec::new() };
        let id = self.target(&start, root)?;
        let nothing = Subschema { types: Types::NONE, ..Subschema::default() };
        let mut program = vec![Subschema::default(), nothing];
        while let Some(site) = self.queue.get(program.len() - FIRST).cloned() {
            program.push(self.subschema(&site)?);
        }
        self.shared.drain(..).for_each(|id| program[id].is_shared = true);
        Ok((program, id))
    }

    /// The site of `place`, or else the position of the boolean schema that it amounts to.
    fn enter(&self, from: &Site<'a>, place: Place<'a>, applies: Applies) -> Result<Site<'a>, Id> {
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
        // Going round a loop a second time could find nothing new.
        if site.entered.contains(&address) {
            return Err(TRUE);
        }
        site.entered.extend(self.looping.contains(&address).then_some(address));
        Ok(site)
    }

    fn enqueue(&mut self, site: Site<'a>) -> Compiled<Id> {
        self.expect(&site, site.place.value, Form::Schema, Value::as_object)?;
        if self.queue.len() == MAX_SUBSCHEMAS {
            return Err(format!("the schema has more than {MAX_SUBSCHEMAS} subschemas"));
        }
        self.queue.push(site);
        Ok(FIRST + self.queue.len() - 1)
    }

    #[inline(never)]
    fn part(&mut self, site: &Site<'a>, value: &'a Value, applies: Applies) -> Compiled<Id> {
        let entered = self.enter(site, self.resolver.child(site.place, value), applies);
        entered.map_or_else(Ok, |site| self.enqueue(site))
    }

    fn parts(&mut self, site: &Site<'a>, list: &'a Value, applies: Applies) -> Compiled<Vec<Id>> {
        let list = self.expect(site, list, Form::Schemas, Value::as_array)?;
        list.iter().map(|value| self.part(site, value, applies)).collect()
    }

    fn part_at(&mut self, site: &Site<'a>, keyword: &str, how: Applies) -> Compiled<Option<Id>> {
        site.applicator(keyword).map(|value| self.part(site, value, how)).transpose()
    }

    fn target(&mut self, from: &Site<'a>, place: Place<'a>) -> Compiled<Id> {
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

    /// Only the schema itself has been checked for misfits, and not the documents that it names.
    fn expect<T>(
        &self,
        site: &Site,
        value: &'a Value,
        form: Form,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Compiled<T> {
        read(value).ok_or_else(|| self.mistake(site, value, form.demand()))
    }

    #[cold]
    fn mistake(&self, site: &Site, part: &Value, what: &str) -> String {
        format!("{}: {what}", self.resolver.locate(site.place, part))
    }

    fn reference(&mut self, site: &Site<'a>, keyword: &str) -> Compiled<Option<Applicator>> {
        let Some(value) = site.get(keyword, true) else { return Ok(None) };
        let reference = self.expect(site, value, Form::Text, Value::as_str)?;
        let named = self.resolver.resolve(site.place, reference);
        let named =
            named.map_err(|what| self.mistake(site, value, &format!("{keyword} {what}")))?;
        // A dynamic reference moves outwards only if what it names is itself a dynamic anchor.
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

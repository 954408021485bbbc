//===- Names.h - Every name that we leave in the IR -------------*- C++ -*-===//
//
// Each comment reads "maker -> reader", in terms of Steps.h, and says when the
// name is gone. Bitcode that users have stored holds these names, so none may
// change its meaning. We add no attributes of our own.
//
//===----------------------------------------------------------------------===//

#ifndef SMEMGUARD_IR_NAMES_H
#define SMEMGUARD_IR_NAMES_H

#include "llvm/ADT/StringRef.h"

namespace smemguard::names {

using Name = const llvm::StringLiteral;

// Named metadata.

/// UnitFlags. importFacts -> any step. Stays.
constexpr Name UnitFlags = "smemguard.unit";
/// The files that are not system headers. importFacts -> any step. Stays.
constexpr Name UserFiles = "smemguard.user_files";
/// The encoded SourceFacts. importFacts -> verifyShared. Gone after the
/// smemguard or smemguard-final pass.
constexpr Name KeptFacts = "smemguard.facts";
/// The options of a smemguard-early whose checks are still to go in.
/// protectAccesses -> takePending, which removes them. Release 0.1 makes only
/// the first.
constexpr Name Pending = "smemguard.pending",
               PendingRegisters = "smemguard.pending_registers";
/// The subprograms that opted out. protectAccesses -> instrument, which removes
/// it.
constexpr Name Exempt = "smemguard.exempt";
/// The PartFact of each PartMarker. markParts -> unmarkParts, which removes it.
constexpr Name Parts = "smemguard.parts";
/// Each says that its step has run, and is read by that step. They stay.
constexpr Name Measured = "smemguard.measured", Checked = "smemguard.checked",
               LaunchesAdapted = "smemguard.launches";

// Metadata on shared variables.

/// A Declaration. importFacts, protectAccesses -> SharedVariables. Stays.
constexpr Name Declaration = "smemguard.decl";
/// That `T a[1]` has one element. mergeDynamicExterns -> SharedVariables.
/// Stays.
constexpr Name Sized = "smemguard.sized";
/// Its own linkage and symbol. protectAccesses -> releaseAccesses, which
/// removes it.
constexpr Name Linkage = "smemguard.linkage";
/// That nothing reads it. releaseAccesses -> instrument, which leaves the
/// variable unused.
constexpr Name Unread = "smemguard.unread";

// On functions. The metadata stays, unless said otherwise.

/// A kernel's own declarations of externs. importFacts -> fault tables, report.
constexpr Name OwnDeclarations = "smemguard.own_decl";
/// The names of a kernel's parameters, and then the number, offset and name of
/// each of their members. importFacts -> remarks.
constexpr Name Parameters = "smemguard.parameters";
/// A kernel's PlacedExterns. placeSizedExterns -> report.
constexpr Name PlacedExterns = "smemguard.places";
/// Its registers without checks, or 0 and why that is not known.
/// measureRegisters -> limitRegisters, fillsItsStep, addSecondNames.
constexpr Name Registers = "smemguard.registers";
/// That its sanitize_thread attribute is ours. protectAccesses ->
/// releaseAccesses, which removes both.
constexpr Name Unspeculated = "smemguard.unspeculated";
/// Its Coverage. instrument -> report.
constexpr Name Coverage = "smemguard.coverage",
               PartsFound = "smemguard.parts_found";

/// Starts the name of a kernel's section, which goes on with ` KEY=VALUE` for
/// each attribute that Clang would drop. The frontend -> importFacts, which
/// removes it.
constexpr Name KernelAttributes = "smemguard.attributes";

// Metadata on instructions.

/// The start of a placed extern. placeSizedExterns -> SharedVariables. Stays
/// until the optimiser folds the instruction.
constexpr Name Place = "smemguard.place";
/// The domain of the alias scopes that hold an access's line. protectAccesses
/// -> instrument. Stays.
constexpr Name LineDomain = "smemguard.lines";
/// Likewise, for the bytes of a small copy.
constexpr Name SizeDomain = "smemguard.sizes";
/// The domain with a scope for each array that no other pointer reaches.
/// noteUnaliased -> the optimiser. Stays.
constexpr Name ArrayDomain = "smemguard.arrays";

/// An instruction's place in the list of a ShadowChecker. Made and removed
/// within instrument.
constexpr Name Watched = "smemguard.watched";
/// The number of a product, on it and on the sums that take it in.
/// noteContractions -> keepContractions, which removes it.
constexpr Name Contracts = "smemguard.contracts";

// Marker functions. They have bodies while checks are pending, so that the
// module is a whole program at any time.

/// Keeps an access in place. protectAccesses -> releaseAccesses, which removes
/// it.
constexpr Name Pin = "__smemguard_pin";
/// A SubscriptMarker. markSubscripts -> instrument, which removes it.
constexpr Name Subscript = "__smemguard_subscript";
/// What release 0.1 calls those two. releaseAccesses renames them.
constexpr Name ReleasedPin = "smemguard.pin",
               ReleasedSubscript = "smemguard.subscript";
/// A PartMarker. markParts -> unmarkParts, which removes it.
constexpr Name Part = "__smemguard_part";

// Symbols. Those that the runtimes look up by name are in ABI.h.

/// Starts the name of every function and variable that we add.
constexpr Name Prefix = "__smemguard_";
/// Follows the user's name in that of a copy or an outlined body. privateCopy,
/// copyWithState, outlineBody -> sourceSymbol. Stays.
constexpr Name CopySuffix = ".smemguard";
/// The encoded SourceFacts. The frontend -> importFacts, which removes it.
constexpr Name FactsCarrier = "__smemguard_facts";
/// The encoded PartFacts. The frontend -> markParts, which removes it.
constexpr Name PartCarrier = "__smemguard_names_of_parts";
/// The device runtime's look-up of a tensor map. Inlined within instrument.
constexpr Name FindBox = "__smemguard_find_box";
/// The dynamic shared memory that externs are placed in, and what a kernel
/// calls if its launch gave too little. placeSizedExterns -> the backend.
constexpr Name DynamicMemory = "__smemguard_dynamic",
               ShortLaunch = "__smemguard_short_launch";
/// Set once a function has said that it failed its entry test. instrument ->
/// the backend.
constexpr Name SaidFallback = "__smemguard_said_fallback";
/// Written when a test fails, and never read. overlapLoads -> the backend.
constexpr Name Sink = "__smemguard_sink";
/// abi::Tables and the abi::SiteStates. instrument -> the device runtime.
constexpr Name Tables = "__smemguard_tables", Sites = "__smemguard_sites";
/// The device runtime's entries, by whether they return, plus 2 for those that
/// cannot print. instrument -> the backend.
constexpr Name Reports[] = {"__smemguard_report", "__smemguard_report_recover",
                            "__smemguard_report_to_host",
                            "__smemguard_report_recover_to_host"};
/// Start the names of the shadow runtime's entries, and of those that are
/// inlined. instrument -> the backend.
constexpr Name ShadowEntry = "__smemguard_shadow_",
               ShadowInline = "__smemguard_inline_";
/// A shadow::Unit, and its list of sites. instrument -> the shadow runtime.
constexpr Name ShadowUnit = "__smemguard_unit",
               ShadowSites = "__smemguard_unit_sites";
/// An abi::LaunchSite and its file. adaptLaunches -> the host runtime.
constexpr Name LaunchSite = "__smemguard_site", LaunchFile = "__smemguard_file";
/// A runtime's constant strings. Linking it in -> the backend.
constexpr Name RuntimeText = "__smemguard_text";
/// With a kernel's symbol, its second name. addSecondNames -> the user.
constexpr Name SecondNamePrefix = "__smemguard_roomy_";
/// With a number, a kernel that ptxas is asked about. Only in the copy of the
/// module that measureRegisters compiles.
constexpr Name ProbePrefix = "__smemguard_probe_";

// Registers that our inline PTX declares.

/// The dynamic bytes that the launch asked for. placeSizedExterns -> ptxas.
constexpr Name AskedBytes = "__smemguard_asked";
/// With an argument's number, where a recursive function keeps its provenance.
/// instrument -> ptxas.
constexpr Name ProvenanceSlot = "smemguard_word";

} // namespace smemguard::names

#endif

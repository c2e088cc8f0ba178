import { defineCommand, EXIT, UsageError } from './command.js';
import { loadContractAt } from './git-contract.js';
import { CONTRACT_HELP, loadContract } from './load-contract.js';
const ADVICE = {
    any: 'Producers and consumers can be deployed in any order.',
    'consumers-first': 'Deploy every consumer before any producer.',
    'producers-first': 'Deploy every producer, let the queue drain, then deploy the consumers.',
    none: 'No order is safe. Put the change in a new version, and leave the old one as it is.',
};
const HEADINGS = {
    'old-consumers': 'What deployed consumers would refuse from new producers:',
    'new-consumers': 'What new consumers would refuse from deployed producers:',
    both: 'What no deploy order makes safe:',
};
const ALLOWABLE = ['consumers-first', 'producers-first'];
const LONGEST_EXAMPLE = 400;
export const compat = defineCommand({
    name: 'compat',
    summary: 'Find the order in which a changed contract can be deployed',
    operands: ['CONTRACT', '[PROPOSED]'],
    options: {
        against: {
            type: 'string',
            placeholder: 'REF',
            help: 'Take the deployed contract from this git branch, tag or commit',
        },
        allow: {
            type: 'string',
            multiple: true,
            placeholder: 'ORDER',
            help: 'Also exit with 0 for consumers-first, or for producers-first',
        },
    },
    details: [
        ...CONTRACT_HELP,
        'It exits with 1 unless any order is safe, or the order is one that --allow names.',
        '',
        'Examples: queue-contract compat deployed.json proposed.json',
        '          queue-contract compat invoice.json --against origin/main --allow consumers-first',
    ],
    async run({ operands: [first, second], options: { against, allow = [] }, output }) {
        if ((second === undefined) === (against === undefined)) {
            throw new UsageError('Name the deployed and the proposed contract, or one and --against REF');
        }
        if (!allow.every((order) => ALLOWABLE.includes(order))) {
            throw new UsageError(`--allow takes ${ALLOWABLE.join(' or ')}`);
        }
        const proposed = await loadContract(second ?? first);
        const deployed = await (against === undefined
            ? loadContract(first)
            : loadContractAt(first, against));
        // The prover is large, and no other subcommand needs it.
        const { checkCompatibility } = await import('../boundary/compat.js');
        const { deployOrder, findings } = checkCompatibility(deployed, proposed);
        await output.result({ contract: proposed.name, deployOrder, findings }, [
            ...Object.entries(HEADINGS).flatMap(([breaks, heading]) => {
                const lines = findings.filter((finding) => finding.breaks === breaks).flatMap(describe);
                return lines.length > 0 ? [heading, ...lines, ''] : [];
            }),
            `Deploy order for ${proposed.name}: ${deployOrder}`,
            ADVICE[deployOrder],
        ]);
        return deployOrder === 'any' || allow.includes(deployOrder) ? EXIT.fine : EXIT.findings;
    },
});
function describe({ version, message, example, hint }) {
    const lines = [`  ${version === undefined ? '' : `version ${version}: `}${message}`];
    if (example !== undefined) {
        const text = JSON.stringify(example);
        const cut = text.length > LONGEST_EXAMPLE ? '... (--json prints all of it)' : '';
        lines.push(`    example: ${text.slice(0, LONGEST_EXAMPLE)}${cut}`);
    }
    return hint ? [...lines, `    hint: ${hint}`] : lines;
}

import { type Contract, defineContract, type MessageOf } from 'queue-contract';

export const required = defineContract({
  name: 'ping',
  versions: { 1: { type: 'object', required: ['id'], properties: { id: { type: 'string' } } } },
});

export declare function takesRequired<C extends Contract>(contract: C): MessageOf<C>;

import { userInfo } from 'node:os';
/** Of whoever runs this process: the actor on record where nobody is named. */
export function userName() {
    try {
        return userInfo().username;
    }
    catch {
        // A container's user often has no name.
        return `uid ${process.getuid?.()}`;
    }
}

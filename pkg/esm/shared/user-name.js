import { userInfo } from 'node:os';

/** The name of the user who runs this process. It is recorded as the actor if no actor is given. */
function userName() {
    try {
        return userInfo().username;
    }
    catch {
        // A container's user often has no name.
        return `uid ${process.getuid?.()}`;
    }
}

export { userName };

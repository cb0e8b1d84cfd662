"""Where a fact has several copies: in a team's repository, the user's store, or on another machine."""
